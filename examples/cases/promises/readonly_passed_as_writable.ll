; The call may store the bytes back, although its callee writes nothing.
; expect: unknown
; reason: attributes

declare void @ignore(ptr) memory(none)

define void @src(ptr %p) {
  call void @ignore(ptr writable dereferenceable(2) %p)
  ret void
}

define void @tgt(ptr readonly %p) {
  call void @ignore(ptr writable dereferenceable(2) %p)
  ret void
}
