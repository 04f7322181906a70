define internal float @a(float %x) "no-nans-fp-math"="true" {
  %r = fadd float %x, %x
  ret float %r
}

define float @b(float %x) {
  %r = call float @a(float %x)
  ret float %r
}
