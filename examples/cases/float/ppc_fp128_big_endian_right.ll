; Right. The first double in memory is the high one.
; expect: unsupported
target datalayout = "E-m:e-i64:64-n32:64"

define double @src(ptr %p) {
  store ppc_fp128 0xM3FF00000000000000000000000000000, ptr %p
  %r = load double, ptr %p
  ret double %r
}

define double @tgt(ptr %p) {
  store ppc_fp128 0xM3FF00000000000000000000000000000, ptr %p
  ret double 1.0
}
