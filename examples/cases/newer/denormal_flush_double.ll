; The pair after float: does not reach double, which stays ieee.
; expect: refuted
define double @src() denormal_fpenv(float: preservesign|ieee) {
  %r = fmul double f0x0010000000000000, -5.000000e-01
  ret double %r
}

define double @tgt() denormal_fpenv(float: preservesign|ieee) {
  ret double -0.000000e+00
}
