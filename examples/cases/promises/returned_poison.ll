; If %x is poison, so is the result to a caller that knows of `returned`.
; expect: unknown

define i8 @src(i8 returned %x) {
  ret i8 1
}

define i8 @tgt(i8 returned %x) {
  ret i8 %x
}
