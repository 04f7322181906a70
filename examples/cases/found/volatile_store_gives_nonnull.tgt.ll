declare void @use(ptr)
define void @f(ptr %p) {
  store volatile i8 0, ptr %p, align 1
  call void @use(ptr noundef nonnull %p)
  ret void
}
