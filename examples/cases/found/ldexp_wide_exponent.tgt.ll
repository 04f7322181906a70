define float @f() {
  ret float 1.000000e+00
}
