; Wrong. Poison may become any pointer but one that must not be captured.
; expect: unknown
define void @src(ptr %slot, ptr captures(none) %p) {
  store ptr poison, ptr %slot
  ret void
}

define void @tgt(ptr %slot, ptr captures(none) %p) {
  store ptr %p, ptr %slot
  ret void
}
