; Metadata of an unknown kind may change the meaning.
; expect: unknown
; reason: made.up

define i8 @src(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt(ptr %p) {
  %r = load i8, ptr %p, !made.up !{}
  ret i8 %r
}
