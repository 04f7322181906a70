define float @f(float %x, float %y) {
  %1 = fneg ninf float %x
  %r = fdiv ninf float %1, %y
  ret float %r
}
