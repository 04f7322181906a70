; Poison stands for numbers that are no characters too.
; expect: refuted

declare i32 @isdigit(i32)

define void @src() {
  ret void
}

define void @tgt() {
  %r = call i32 @isdigit(i32 poison)
  ret void
}
