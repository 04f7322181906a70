; A new noalias makes equal arguments undefined.
; expect: refuted
; reason: noalias

define void @src(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}

define void @tgt(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}
