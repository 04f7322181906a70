; expect: refuted
; flags: --assume llvm
; passes: instcombine
; The exponent is cut to 32 bits, which leaves -1.
define float @f(float %x) {
  %r = call float @llvm.ldexp.f32.i64(float %x, i64 4294967295)
  ret float %r
}
