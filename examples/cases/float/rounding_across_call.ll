; The call may change the rounding mode.
; expect: refuted

define float @src() strictfp {
  %r = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.ignore")
  call void @set_mode() strictfp
  ret float %r
}

define float @tgt() strictfp {
  call void @set_mode() strictfp
  %r = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.ignore")
  ret float %r
}

declare void @set_mode()
