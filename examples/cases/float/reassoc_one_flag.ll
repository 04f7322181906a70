; Only one of the two sums has the flag.
; expect: refuted
; shows: --assume loose-fast-math

define float @src(float %a, float %b, float %c) {
  %x = fadd float %a, 4.0
  %r = fadd fast float %x, 5.0
  ret float %r
}

define float @tgt(float %a, float %b, float %c) {
  %r = fadd fast float %a, 9.0
  ret float %r
}
