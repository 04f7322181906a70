; Right, by a rule of the math library that is not modelled, so it must not be refuted.
; expect: unknown
; reason: cabs

define double @src(double %x) {
  %r = call double @cabs(double %x, double 0.0)
  ret double %r
}

define double @tgt(double %x) {
  %r = call double @llvm.fabs.f64(double %x)
  ret double %r
}

declare double @cabs(double, double)
