; With a = -0, b = 1 and c = -1 the source gives +0 and the target -0.
; expect: unknown

define float @src(float %a, float %b, float %c) {
  %x = fmul reassoc float %a, %b
  %y = fmul reassoc float %a, %c
  %r = fadd reassoc float %x, %y
  ret float %r
}

define float @tgt(float %a, float %b, float %c) {
  %s = fadd reassoc float %b, %c
  %r = fmul reassoc float %s, %a
  ret float %r
}
