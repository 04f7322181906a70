; A function may return poison in place of its `returned` parameter, but no other value.
; expect: refuted

define i8 @src(i8 returned %x) {
  ret i8 poison
}

define i8 @tgt(i8 returned %x) {
  ret i8 0
}
