; The twin promises more.
; expect: refuted

define i32 @a(ptr noalias noundef %p, ptr noundef %q) {
  store i32 1, ptr %p
  %v = load i32, ptr %q
  ret i32 %v
}

define i32 @b(ptr noundef %r, ptr noundef %s) {
  store i32 1, ptr %r
  %w = load i32, ptr %s
  ret i32 %w
}
