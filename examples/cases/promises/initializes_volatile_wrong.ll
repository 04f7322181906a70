; Wrong. A volatile store cannot be the one that initialises.
; expect: refuted

define void @src(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}

define void @tgt(ptr initializes((0,1)) %p) {
  store volatile i8 0, ptr %p
  ret void
}
