define float @f(half %x) {
  %1 = call half @llvm.fabs.f16(half %x)
  %r = fpext half %1 to float
  ret float %r
}
