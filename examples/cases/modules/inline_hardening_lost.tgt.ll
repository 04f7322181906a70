define i8 @f(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
