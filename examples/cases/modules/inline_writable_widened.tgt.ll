declare void @g(ptr)

define void @f(ptr %p) {
  call void @g(ptr writable dereferenceable(8) %p)
  ret void
}
