define float @f(float noundef %x) {
  %second = fadd reassoc nsz float %x, 3.0
  ret float %second
}
