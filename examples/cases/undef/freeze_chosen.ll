; A frozen poison may be any one value.
; expect: proved

define i32 @src() {
  %r = freeze i32 poison
  ret i32 %r
}

define i32 @tgt() {
  ret i32 1
}
