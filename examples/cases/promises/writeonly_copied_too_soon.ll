; If %p is @g, the source copies a byte that it has written, and the target one that it may not read yet.
; expect: unknown

@g = global i8 0

define void @src(ptr writeonly %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr @g, ptr @g, i64 1, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 1, i1 false)
  ret void
}

define void @tgt(ptr writeonly %p) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 1, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr @g, ptr @g, i64 1, i1 false)
  ret void
}
