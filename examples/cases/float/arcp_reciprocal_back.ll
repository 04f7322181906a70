; The rewrite holds in either direction.
; expect: proved
define float @src(float %x, float %y) {
  %a = fdiv arcp float 1.0, %y
  %r = fmul arcp float %x, %a
  ret float %r
}
define float @tgt(float %x, float %y) {
  %r = fdiv float %x, %y
  ret float %r
}
