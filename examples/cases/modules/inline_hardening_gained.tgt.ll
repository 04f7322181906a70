define i8 @f(ptr %p) speculative_load_hardening {
  %r = load i8, ptr %p
  ret i8 %r
}
