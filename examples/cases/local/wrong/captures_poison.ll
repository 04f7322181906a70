; A callee may keep poison, but not a pointer that it must not capture.
; expect: refuted

define void @src(ptr %p) {
  call void @keep(ptr captures(none) poison)
  ret void
}

define void @tgt(ptr %p) {
  call void @keep(ptr captures(none) %p)
  ret void
}

declare void @keep(ptr)
