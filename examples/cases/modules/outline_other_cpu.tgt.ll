define internal float @part(float %x) "target-cpu"="skylake-avx512" {
  %r = fadd float %x, %x
  ret float %r
}

define float @f(float %x) "target-cpu"="x86-64" {
  %r = call float @part(float %x)
  ret float %r
}
