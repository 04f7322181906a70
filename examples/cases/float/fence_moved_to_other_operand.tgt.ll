define float @f(float %x, float %y, float %z) {
  %a = fadd reassoc nsz float %x, %y
  %k = call float @llvm.arithmetic.fence.f32(float %z)
  %r = fadd reassoc nsz float %a, %k
  ret float %r
}
