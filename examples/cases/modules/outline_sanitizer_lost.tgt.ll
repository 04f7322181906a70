define internal i8 @part(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @f(ptr %p) sanitize_address {
  %r = call i8 @part(ptr %p)
  ret i8 %r
}
