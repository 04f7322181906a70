; The LangRef has the caller gain the attribute.
; expect: unsupported
; reason: loses

define internal i8 @h(ptr %p) speculative_load_hardening {
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @f(ptr %p) {
  %r = call i8 @h(ptr %p)
  ret i8 %r
}
