; The caller gains the attribute. It need not gain a stack protector.
; expect: proved

define internal i8 @h(ptr %p) speculative_load_hardening sspstrong {
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @f(ptr %p) {
  %r = call i8 @h(ptr %p)
  ret i8 %r
}
