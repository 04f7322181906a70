; The two sums may now be reassociated.
; expect: unsupported
; reason: arithmetic.fence

define float @f(float %x, float %y, float %z) {
  %a = fadd reassoc nsz float %x, %y
  %b = call float @llvm.arithmetic.fence.f32(float %a)
  %r = fadd reassoc nsz float %b, %z
  ret float %r
}
