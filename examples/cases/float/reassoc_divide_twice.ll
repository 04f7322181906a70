; That takes `arcp`.
; expect: unknown
define float @src(float %x, float %y, float %z) {
  %a = fdiv reassoc float %x, %y
  %r = fdiv reassoc float %a, %z
  ret float %r
}
define float @tgt(float %x, float %y, float %z) {
  %a = fmul reassoc float %y, %z
  %r = fdiv reassoc float %x, %a
  ret float %r
}
