; Regrouping keeps the divisor.
; expect: proved
define float @src(float %x, float %y, float %z) {
  %a = fdiv reassoc float %x, %y
  %r = fmul reassoc float %a, %z
  ret float %r
}
define float @tgt(float %x, float %y, float %z) {
  %a = fmul reassoc float %x, %z
  %r = fdiv reassoc float %a, %y
  ret float %r
}
