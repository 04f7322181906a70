; With 1 and 1 every permitted rewrite of the source gives -1.
; expect: refuted
define float @src(float %x, float %y) {
  %n = fneg fast float %x
  %r = fmul fast float %n, %y
  ret float %r
}
define float @tgt(float %x, float %y) {
  %r = fmul fast float %x, %y
  ret float %r
}
