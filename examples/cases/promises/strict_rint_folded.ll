; Under `strictfp`, `rint` follows the rounding mode.
; expect: unknown

define double @src(double %x) strictfp {
  %r = call double @rint(double %x) strictfp
  ret double %r
}

define double @tgt(double %x) strictfp {
  %r = call double @llvm.roundeven.f64(double %x)
  ret double %r
}

declare double @rint(double)
