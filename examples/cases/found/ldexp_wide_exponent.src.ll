; expect: refuted
; flags: --assume llvm
; passes: instsimplify
; The exponent is cut to 32 bits, so the result is 1 and not infinity.
define float @f() {
  %r = call float @llvm.ldexp.f32.i64(float 1.0, i64 4294967296)
  ret float %r
}
