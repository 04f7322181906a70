; Every operation has `reassoc` and `nsz`, so a common factor may be taken out.
; expect: proved

define float @src(float %a, float %b, float %c) {
  %x = fmul fast float %a, %b
  %y = fmul fast float %a, %c
  %r = fadd fast float %x, %y
  ret float %r
}

define float @tgt(float %a, float %b, float %c) {
  %s = fadd fast float %b, %c
  %r = fmul fast float %s, %a
  ret float %r
}
