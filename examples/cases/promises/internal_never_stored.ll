; Right, since nothing stores to @I.
; expect: proved

define i32 @src() {
  %v = load i32, ptr @I
  ret i32 %v
}

define i32 @tgt() {
  ret i32 7
}

@I = internal global i32 7
