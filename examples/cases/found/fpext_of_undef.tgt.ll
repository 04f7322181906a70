define double @f() {
  ret double undef
}
