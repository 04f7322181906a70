define i64 @h(ptr dereferenceable(8) %p) {
  %v = load i64, ptr %p
  ret i64 %v
}

define i64 @f(ptr %p) {
  %v = call i64 @h(ptr writable dereferenceable(1) %p)
  ret i64 %v
}
