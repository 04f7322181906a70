define float @f(float %x) {
  %r = fmul float %x, 5.120000e+02
  ret float %r
}
