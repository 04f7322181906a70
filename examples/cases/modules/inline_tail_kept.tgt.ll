declare void @use(ptr)

define void @f() {
  %a = alloca i32
  tail call void @use(ptr %a)
  ret void
}
