define i8 @f(ptr %p) ssp {
  %r = load i8, ptr %p
  ret i8 %r
}
