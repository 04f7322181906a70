; The second rewrite that the LangRef names.
; expect: proved
define float @src(float %x, float %y, float %z) {
  %a = fdiv arcp float %y, %z
  %r = fdiv arcp float %x, %a
  ret float %r
}
define float @tgt(float %x, float %y, float %z) {
  %a = fdiv arcp float %z, %y
  %r = fmul arcp float %x, %a
  ret float %r
}
