; What becomes of the provenance does not hide another result.
; expect: refuted

define i8 @src(ptr %p) {
  %v = load i64, ptr %p
  store i64 %v, ptr %p
  %q = load ptr, ptr %p
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  %q = load ptr, ptr %p
  %r = load i8, ptr %q
  %s = add i8 %r, 1
  ret i8 %s
}
