define float @f(float %x, float %y) {
  %r = fsub ninf nsz float %y, %x
  ret float %r
}
