; The first mode lets a denormal float result become a zero of its sign.
; expect: proved
define float @src() denormal_fpenv(float: preservesign|ieee) {
  %r = fmul float f0x00800000, -5.000000e-01
  ret float %r
}

define float @tgt() denormal_fpenv(float: preservesign|ieee) {
  ret float -0.000000e+00
}
