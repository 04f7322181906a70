; Wrong. The undef argument may be a NaN.
; expect: refuted
declare nofpclass(nan) float @f(float)
define float @src() {
  %r = call float @f(float undef)
  ret float %r
}

define float @tgt() {
  %r = call nnan float @f(float undef)
  ret float %r
}
