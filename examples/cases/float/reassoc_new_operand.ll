; The target computes the same polynomial, but is poison if %b is.
; expect: refuted

define float @src(float %a, float %b, float %c) {
  %r = fmul fast float %a, 2.0
  ret float %r
}

define float @tgt(float %a, float %b, float %c) {
  %x = fadd fast float %a, %b
  %y = fsub fast float %a, %b
  %r = fadd fast float %x, %y
  ret float %r
}
