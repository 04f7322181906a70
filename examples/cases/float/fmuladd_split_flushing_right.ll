; Right. The product of `fmuladd` may be rounded, and so flushed.
; expect: unknown
define float @src(float noundef %x, float noundef %y, float noundef %z) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = call float @llvm.fmuladd(float %x, float %y, float %z)
  ret float %r
}

define float @tgt(float noundef %x, float noundef %y, float noundef %z) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %m = fmul float %x, %y
  %r = fadd float %m, %z
  ret float %r
}
