; Both operations need the flag.
; expect: refuted
; shows: --assume loose-fast-math
define float @src(float %x, float %y) {
  %a = fdiv float 1.0, %y
  %r = fmul arcp float %x, %a
  ret float %r
}
define float @tgt(float %x, float %y) {
  %r = fdiv arcp float %x, %y
  ret float %r
}
