; Two arguments may be one pointer.
; expect: refuted

define void @src(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}

define void @tgt(ptr %p, ptr %q) {
  store i32 2, ptr %q
  store i32 1, ptr %p
  ret void
}
