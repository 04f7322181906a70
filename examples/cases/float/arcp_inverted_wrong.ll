; No rounding turns 1 / 2 into 2 / 1.
; expect: refuted
define float @src(float %x, float %y) {
  %r = fdiv arcp float %x, %y
  ret float %r
}
define float @tgt(float %x, float %y) {
  %a = fdiv arcp float 1.0, %x
  %r = fmul arcp float %y, %a
  ret float %r
}
