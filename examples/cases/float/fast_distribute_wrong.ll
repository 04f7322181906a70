; The two are different polynomials.
; expect: refuted
define float @src(float %x, float %y, float %z) {
  %a = fadd fast float %x, %y
  %r = fmul fast float %a, %z
  ret float %r
}
define float @tgt(float %x, float %y, float %z) {
  %a = fmul fast float %x, %z
  %r = fadd fast float %a, %y
  ret float %r
}
