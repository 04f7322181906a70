; The reciprocal of a tiny number is infinite, where the quotient is not.
; expect: unknown
define float @src(float %x, float %y) {
  %r = fdiv arcp float %x, %y
  ret float %r
}
define float @tgt(float %x, float %y) {
  %a = fdiv arcp ninf float 1.0, %y
  %r = fmul arcp float %x, %a
  ret float %r
}
