; A product and a sum may be fused.
; expect: proved
define float @src(float %x, float %y, float %z) {
  %a = fmul contract float %x, %y
  %r = fadd contract float %z, %a
  ret float %r
}
define float @tgt(float %x, float %y, float %z) {
  %r = call contract float @llvm.fma.f32(float %y, float %x, float %z)
  ret float %r
}
