; With `reassoc` too, two divisors become one.
; expect: proved
define float @src(float %x, float %y, float %z) {
  %a = fdiv reassoc arcp float %x, %y
  %r = fdiv reassoc arcp float %a, %z
  ret float %r
}
define float @tgt(float %x, float %y, float %z) {
  %a = fmul reassoc arcp float %y, %z
  %r = fdiv reassoc arcp float %x, %a
  ret float %r
}
