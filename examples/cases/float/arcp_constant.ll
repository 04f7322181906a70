; The reciprocal of a constant is rounded.
; expect: proved
define float @src(float %x) {
  %r = fdiv fast float %x, 3.0
  ret float %r
}
define float @tgt(float %x) {
  %r = fmul fast float %x, 0x3FD5555560000000
  ret float %r
}
