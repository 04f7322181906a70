; A call without effects may not gain `noundef` where its callee makes a NaN poison.
; expect: refuted

define float @src(float noundef %x) {
  %r = call float @f(float %x)
  ret float %r
}

define float @tgt(float noundef %x) {
  %r = call float @f(float noundef %x)
  ret float %r
}

declare float @f(float nofpclass(nan)) nounwind willreturn memory(none)
