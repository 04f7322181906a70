; The pointer that the source loads is based on the one that was there, and so is no better than the target's.
; expect: unknown
; flags: --no-shortcuts
; reason: made from an integer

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
  ret i8 %r
}
