; A term that is added and subtracted may be left out.
; expect: proved

define float @src(float %a, float %b, float %c) {
  %x = fadd reassoc nsz float %a, %b
  %r = fsub reassoc nsz float %x, %b
  ret float %r
}

define float @tgt(float %a, float %b, float %c) {
  ret float %a
}
