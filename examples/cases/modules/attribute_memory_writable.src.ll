; The call may store the bytes back, although its callee writes nothing.
; expect: refuted

define void @ignore(ptr %p) memory(none) {
  ret void
}

define void @f(ptr %p) {
  call void @ignore(ptr writable dereferenceable(2) %p)
  ret void
}
