; The target may not add `arcp`.
; expect: unknown

define float @src(float %a, float %b, float %c) {
  %x = fmul reassoc nsz float %a, %b
  %y = fmul reassoc nsz float %a, %c
  %r = fadd reassoc nsz float %x, %y
  ret float %r
}

define float @tgt(float %a, float %b, float %c) {
  %s = fadd reassoc nsz arcp float %b, %c
  %r = fmul reassoc nsz arcp float %s, %a
  ret float %r
}
