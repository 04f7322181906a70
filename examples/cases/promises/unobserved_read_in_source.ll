; A read that is not observed does not make the source undefined for certain.
; expect: unknown

@g = global i8 0

define i8 @src() memory(none) {
  %v = load i8, ptr @g
  ret i8 1
}

define i8 @tgt() memory(none) {
  ret i8 2
}
