; nsz flips only zero operands, so it changes nothing on fabs.
; expect: proved
declare float @llvm.fabs.f32(float)

define float @src(float noundef %x) noipa {
  %r = call float @llvm.fabs.f32(float %x)
  ret float %r
}

define float @tgt(float noundef %x) noipa {
  %r = call nsz float @llvm.fabs.f32(float %x)
  ret float %r
}
