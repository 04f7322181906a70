; A minimum keeps the sign that both operands have.
; expect: refuted
; flags: --llvm 23
define float @src() {
  %r = call nsz float @llvm.minimum.f32(float 0.0, float 0.0)
  ret float %r
}
define float @tgt() {
  ret float -0.0
}
