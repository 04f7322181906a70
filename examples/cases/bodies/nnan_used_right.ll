; Right. The call's flag rules out a NaN.
; expect: proved
define float @f(float %x) {
  ret float %x
}

define float @src(float noundef %x) {
  %r = call nnan float @f(float %x)
  ret float %r
}

define float @tgt(float noundef %x) {
  %r = fadd nnan float %x, -0.0
  ret float %r
}
