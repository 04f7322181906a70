define float @f(float %x) {
  %root = call nnan nsz float @llvm.sqrt.f32(float %x)
  ret float %root
}
