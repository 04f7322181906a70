define i8 @h(ptr %p) alwaysinline sanitize_address {
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @f(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
