; Wrong. The callee may return a NaN.
; expect: refuted
define float @f(float %x) {
  ret float %x
}

define float @src(float noundef %x) {
  %r = call float @f(float %x)
  ret float %r
}

define float @tgt(float noundef %x) {
  %r = call nnan float @f(float %x)
  ret float %r
}
