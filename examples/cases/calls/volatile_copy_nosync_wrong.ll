; A volatile access may synchronise.
; expect: unknown
; reason: attributes that `llvm.memcpy

define void @src(ptr %x, ptr %y) {
  call void @llvm.memcpy.p0.p0.i64(ptr %x, ptr %y, i64 8, i1 true)
  ret void
}

define void @tgt(ptr %x, ptr %y) {
  call void @llvm.memcpy.p0.p0.i64(ptr %x, ptr %y, i64 8, i1 true) nosync
  ret void
}
