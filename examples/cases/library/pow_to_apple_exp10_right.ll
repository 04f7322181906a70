; LLVM knows `exp10` by this name on Apple's systems.
; expect: unknown

target triple = "arm64-apple-macosx14.0"
declare double @pow(double, double)
declare double @__exp10(double)

define double @src(double %x) {
  %r = call double @pow(double 10.0, double %x)
  ret double %r
}

define double @tgt(double %x) {
  %r = call double @__exp10(double %x)
  ret double %r
}
