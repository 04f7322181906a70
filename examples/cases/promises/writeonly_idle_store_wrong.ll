; If %p is %q, the store that changes nothing lets the function read that byte.
; expect: refuted

define i8 @src(ptr writeonly %p, ptr %q) {
  %v = load i8, ptr %q
  store i8 %v, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt(ptr writeonly %p, ptr %q) {
  %r = load i8, ptr %p
  ret i8 %r
}
