declare void @use(ptr)

define void @f(ptr initializes((0, 1)) %p, ptr %q) {
  call void @use(ptr %p)
  store i8 2, ptr %q
  ret void
}
