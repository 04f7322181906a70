; The product needs the flag too.
; expect: unknown
define float @src(float %x, float %y, float %z) {
  %a = fmul float %x, %y
  %r = fadd contract float %a, %z
  ret float %r
}
define float @tgt(float %x, float %y, float %z) {
  %r = call contract float @llvm.fma.f32(float %x, float %y, float %z)
  ret float %r
}
