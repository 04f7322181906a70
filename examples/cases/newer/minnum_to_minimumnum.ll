; A signaling NaN may be taken as quiet, which is what minimumnum always does.
; expect: proved
declare float @llvm.minnum.f32(float, float)
declare float @llvm.minimumnum.f32(float, float)

define float @src(float noundef %x, float noundef %y) noipa {
  %r = call float @llvm.minnum.f32(float %x, float %y)
  ret float %r
}

define float @tgt(float noundef %x, float noundef %y) noipa {
  %r = call float @llvm.minimumnum.f32(float %x, float %y)
  ret float %r
}
