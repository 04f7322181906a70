; When rounding downward, +0 - 0 is -0, and the dynamic mode may be that one.
; expect: refuted

define float @src(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.fsub.f32(float %x, float 0.0, metadata !"round.dynamic", metadata !"fpexcept.ignore")
  ret float %r
}

define float @tgt(float noundef %x) strictfp {
  ret float %x
}
