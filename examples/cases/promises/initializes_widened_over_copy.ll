; The callee copies the second byte before it writes it, which is poison once `initializes` takes it in.
; expect: unknown
define internal void @shift(ptr %p) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 4, i1 false)
  ret void
}

define void @src(ptr %p) {
  call void @shift(ptr initializes((0, 1)) %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @shift(ptr initializes((0, 2)) %p)
  ret void
}
