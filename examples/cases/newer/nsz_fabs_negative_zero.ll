; nsz no longer frees the sign of a zero result, so fabs gives +0.
; expect: refuted
declare float @llvm.fabs.f32(float)

define float @src() noipa {
  %r = call nsz float @llvm.fabs.f32(float -0.000000e+00)
  ret float %r
}

define float @tgt() noipa {
  ret float -0.000000e+00
}
