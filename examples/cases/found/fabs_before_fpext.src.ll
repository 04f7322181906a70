; expect: refuted
; flags: --assume llvm
; passes: instcombine
; The `fpext` may give a NaN either sign, so the `fabs` must come last.
define float @f(half %x) {
  %wide = fpext half %x to float
  %r = call float @llvm.fabs.f32(float %wide)
  ret float %r
}
