define internal void @h(ptr noalias %out, i32 %x) {
  store i32 %x, ptr %out
  ret void
}
define i32 @f(i32 %x) {
  %a = alloca i32
  call void @h(ptr noalias sret(i32) %a, i32 %x)
  %r = load i32, ptr %a
  ret i32 %r
}
