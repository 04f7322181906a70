; With `nnan` the factor is neither zero nor infinite.
; expect: proved
define float @src(float %x, float %y) {
  %a = fmul reassoc nnan float %x, %y
  %r = fdiv reassoc nnan float %a, %y
  ret float %r
}
define float @tgt(float %x, float %y) {
  %r = bitcast float %x to float
  ret float %r
}
