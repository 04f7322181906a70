define float @f(float %x) {
  %r = fdiv nsz float %x, -0.000000e+00
  ret float %r
}
