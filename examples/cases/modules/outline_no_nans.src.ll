; Only the new function says that it meets no NaN.
; expect: unknown
; reason: no-nans-fp-math

define float @b(float %x) {
  %r = fadd float %x, %x
  ret float %r
}
