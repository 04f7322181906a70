; expect: refuted
; flags: --assume llvm
; passes: instcombine
; The `select` never gives a NaN, but `minnum` may if `%x` is a signaling one.
define double @f(double %x) {
  %less = fcmp olt double %x, 0.0
  %r = select nnan nsz i1 %less, double %x, double 0.0
  ret double %r
}
