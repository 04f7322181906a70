define double @f(double %x) {
  %r = call nsz double @llvm.minnum.f64(double %x, double 0.000000e+00)
  ret double %r
}
