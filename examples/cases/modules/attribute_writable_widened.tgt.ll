define i64 @f(ptr noalias writable dereferenceable(8) %p) {
  %v = load i64, ptr %p
  ret i64 %v
}
