; A callee that leaves the byte unwritten makes it undef, so the store must stay after it.
; expect: refuted
define internal void @idle(ptr %p) {
  ret void
}

define void @src(ptr %p) {
  call void @idle(ptr initializes((0, 1)) %p)
  store i8 1, ptr %p
  ret void
}

define void @tgt(ptr %p) {
  store i8 1, ptr %p
  call void @idle(ptr initializes((0, 1)) %p)
  ret void
}
