; Alias analysis keeps the bytes of a weak variable apart from another's.
; expect: proved

@a = weak global i32 0
@b = global i32 0

define i32 @src() {
  store i32 1, ptr @a
  store i32 2, ptr @b
  %r = load i32, ptr @a
  ret i32 %r
}

define i32 @tgt() {
  store i32 1, ptr @a
  store i32 2, ptr @b
  ret i32 1
}
