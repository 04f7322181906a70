; The flag lets a later pass put an approximation in its place.
; expect: unknown
; reason: `afn`

declare double @tgamma(double)

define double @src(double %x) {
  %r = call double @tgamma(double %x)
  ret double %r
}

define double @tgt(double %x) {
  %r = call afn double @tgamma(double %x)
  ret double %r
}
