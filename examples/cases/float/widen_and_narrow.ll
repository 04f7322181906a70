; Widening is exact, and the source may pass a NaN through both conversions unchanged.
; expect: proved

define half @src(half %x) {
  %w = fpext half %x to float
  %r = fptrunc float %w to half
  ret half %r
}

define half @tgt(half %x) {
  ret half %x
}
