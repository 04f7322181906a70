; expect: refuted
; flags: --assume llvm
; passes: instcombine
; The exponent is read as unsigned, so the factor is 512 and not 1/128.
define float @f(float %x) {
  %r = call float @llvm.ldexp.f32.i4(float %x, i4 -7)
  ret float %r
}
