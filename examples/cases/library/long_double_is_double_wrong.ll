; On this target `long double` is `double`.
; expect: refuted

target triple = "arm64-apple-macosx14.0"
declare double @ceill(double)

define double @src(double %x) {
  %r = call double @ceill(double %x)
  ret double %r
}

define double @tgt(double %x) {
  %r = call double @llvm.floor.f64(double %x)
  ret double %r
}
