; The LangRef does not say whether poison may be returned in place of a `returned` parameter.
; expect: unknown

define i8 @src(i8 returned %x) {
  ret i8 poison
}

define i8 @tgt(i8 returned %x) {
  ret i8 0
}
