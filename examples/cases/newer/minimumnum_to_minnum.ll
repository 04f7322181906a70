; For a signaling NaN and a number, minnum may give NaN where minimumnum gives the number.
; expect: refuted
declare float @llvm.minnum.f32(float, float)
declare float @llvm.minimumnum.f32(float, float)

define float @src(float noundef %x, float noundef %y) noipa {
  %r = call float @llvm.minimumnum.f32(float %x, float %y)
  ret float %r
}

define float @tgt(float noundef %x, float noundef %y) noipa {
  %r = call float @llvm.minnum.f32(float %x, float %y)
  ret float %r
}
