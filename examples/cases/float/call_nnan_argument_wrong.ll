; Wrong. The flag speaks of the argument too.
; expect: refuted
define float @src(float %x) {
  %r = call float @f(float %x)
  ret float %r
}

define float @tgt(float %x) {
  %r = call nnan float @f(float %x)
  ret float %r
}

declare nofpclass(nan) float @f(float)
