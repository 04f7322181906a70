; The attribute makes poison of what is written.
; expect: unknown
; reason: dead_on_return

define void @src(ptr %x) {
  call void @llvm.memset.p0.i64(ptr %x, i8 0, i64 1, i1 false)
  ret void
}

define void @tgt(ptr %x) {
  call void @llvm.memset.p0.i64(ptr dead_on_return %x, i8 0, i64 1, i1 false)
  ret void
}
