define void @ignore(ptr %p) memory(none) {
  ret void
}

define void @f(ptr %p) memory(none) {
  call void @ignore(ptr writable dereferenceable(2) %p)
  ret void
}
