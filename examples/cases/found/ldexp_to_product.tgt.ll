define float @f(float %x) {
  %r = fmul float %x, 5.000000e-01
  ret float %r
}
