; A volatile store cannot initialise.
; expect: unknown
define i8 @src(ptr byval(i16) %p) {
  store volatile i8 1, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @tgt(ptr byval(i16) initializes((0, 1)) %p) {
  store volatile i8 1, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
