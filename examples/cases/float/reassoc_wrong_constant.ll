; 4 + 5 is not 8.
; expect: refuted

define float @src(float %a, float %b, float %c) {
  %x = fadd fast float %a, 4.0
  %r = fadd fast float %x, 5.0
  ret float %r
}

define float @tgt(float %a, float %b, float %c) {
  %r = fadd fast float %a, 8.0
  ret float %r
}
