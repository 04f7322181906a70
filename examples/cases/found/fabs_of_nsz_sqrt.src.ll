; expect: refuted
; flags: --assume llvm
; passes: instsimplify
; The root of -0 may be -0, and the `fabs` has no `nsz`.
define float @f(float %x) {
  %root = call nnan nsz float @llvm.sqrt.f32(float %x)
  %r = call float @llvm.fabs.f32(float %root)
  ret float %r
}
