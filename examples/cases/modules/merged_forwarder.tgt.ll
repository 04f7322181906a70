define i32 @a(ptr noalias noundef %p, ptr noundef %q) {
  store i32 1, ptr %p
  %v = load i32, ptr %q
  ret i32 %v
}

define i32 @b(ptr noalias noundef %r, ptr noundef %s) {
  %w = tail call i32 @a(ptr noalias noundef %r, ptr noundef %s)
  ret i32 %w
}
