; The outer call says that eight bytes can be read, not that they can be written.
; expect: unknown
; reason: threads

declare void @g(ptr)

define internal void @h(ptr %p) {
  call void @g(ptr writable dereferenceable(1) %p)
  ret void
}

define void @f(ptr %p) {
  call void @h(ptr dereferenceable(8) %p)
  ret void
}
