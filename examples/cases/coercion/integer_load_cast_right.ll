; An `inttoptr` is based on the pointer whose bytes were loaded.
; expect: unknown
; reason: made from an integer

define i8 @src(ptr %p) {
  %v = load i64, ptr %p, align 8
  %q = inttoptr i64 %v to ptr
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  %q = load ptr, ptr %p
  %r = load i8, ptr %q
  ret i8 %r
}
