; So may a difference.
; expect: proved
define float @src(float %x, float %y, float %z) {
  %a = fmul fast float %x, %y
  %r = fsub fast float %z, %a
  ret float %r
}
define float @tgt(float %x, float %y, float %z) {
  %n = fneg fast float %x
  %r = call fast float @llvm.fmuladd.f32(float %n, float %y, float %z)
  ret float %r
}
