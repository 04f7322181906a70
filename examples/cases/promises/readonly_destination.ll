; The copy writes through the pointer that is said to be `readonly`.
; expect: unknown

define void @src(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}

define void @tgt(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr readonly %p, ptr %q, i64 4, i1 false)
  ret void
}
