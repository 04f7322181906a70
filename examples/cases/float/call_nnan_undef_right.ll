; Right. The undef argument may be a NaN.
; expect: proved
declare float @f(float)
define float @src() {
  %r = call nnan float @f(float undef)
  ret float %r
}

define float @tgt() {
  %r = call nnan float @f(float 0x7FF8000000000000)
  ret float %r
}
