; The copy is read before it is written.
; expect: refuted
define i8 @src(ptr byval(i16) %p) {
  %v = load i8, ptr %p
  store i8 1, ptr %p
  ret i8 %v
}

define i8 @tgt(ptr byval(i16) initializes((0, 1)) %p) {
  %v = load i8, ptr %p
  store i8 1, ptr %p
  ret i8 %v
}
