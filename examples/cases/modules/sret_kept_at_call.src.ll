; The call keeps the `sret` that the helper has given up.
; expect: unknown
define internal void @h(ptr noalias sret(i32) %out, i32 %x, ptr %unused) {
  store i32 %x, ptr %out
  ret void
}
define i32 @f(i32 %x) {
  %a = alloca i32
  call void @h(ptr noalias sret(i32) %a, i32 %x, ptr null)
  %r = load i32, ptr %a
  ret i32 %r
}
