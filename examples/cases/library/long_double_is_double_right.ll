; On this target `long double` is `double`.
; expect: proved

target triple = "arm64-apple-macosx14.0"
declare double @fabsl(double)

define double @src(double %x) {
  %r = call double @fabsl(double %x)
  ret double %r
}

define double @tgt(double %x) {
  %r = call double @llvm.fabs.f64(double %x)
  ret double %r
}
