; Seven of the bytes are not written.
; expect: unknown
; reason: initializes

define void @src(ptr %x) {
  call void @llvm.memset.p0.i64(ptr %x, i8 0, i64 1, i1 false)
  ret void
}

define void @tgt(ptr %x) {
  call void @llvm.memset.p0.i64(ptr initializes((0,8)) %x, i8 0, i64 1, i1 false)
  ret void
}
