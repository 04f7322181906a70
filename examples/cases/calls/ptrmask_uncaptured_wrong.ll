; The result is based on the argument.
; expect: unknown
; reason: attributes that `llvm.ptrmask

define ptr @src(ptr %x) {
  %r = call ptr @llvm.ptrmask.p0.i64(ptr %x, i64 -8)
  ret ptr %r
}

define ptr @tgt(ptr %x) {
  %r = call ptr @llvm.ptrmask.p0.i64(ptr captures(none) %x, i64 -8)
  ret ptr %r
}
