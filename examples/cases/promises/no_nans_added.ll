; The attribute lets a back end assume that no value is a NaN.
; expect: unsupported

define float @src(float %x) {
  %r = fadd float %x, 1.0
  ret float %r
}

define float @tgt(float %x) "no-nans-fp-math"="true" {
  %r = fadd float %x, 1.0
  ret float %r
}
