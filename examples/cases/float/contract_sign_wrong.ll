; The sign is on the wrong operand.
; expect: refuted
define float @src(float %x, float %y, float %z) {
  %a = fmul contract float %x, %y
  %r = fsub contract float %a, %z
  ret float %r
}
define float @tgt(float %x, float %y, float %z) {
  %n = fneg float %x
  %r = call contract float @llvm.fma.f32(float %n, float %y, float %z)
  ret float %r
}
