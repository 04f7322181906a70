; The memory may be constant.
; expect: refuted

define void @src(ptr %p) {
  call void @g(ptr dereferenceable(4) %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @g(ptr writable dereferenceable(4) %p)
  ret void
}

declare void @g(ptr)
