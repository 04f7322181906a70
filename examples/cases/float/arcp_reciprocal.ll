; `arcp` makes a quotient a product with the reciprocal.
; expect: proved
define float @src(float %x, float %y) {
  %r = fdiv arcp float %x, %y
  ret float %r
}
define float @tgt(float %x, float %y) {
  %a = fdiv arcp float 1.0, %y
  %r = fmul arcp float %a, %x
  ret float %r
}
