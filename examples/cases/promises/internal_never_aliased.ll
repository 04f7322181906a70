; Right, since no caller can have the address of @I.
; expect: proved

define i32 @src(ptr %p) {
  store i32 1, ptr @I
  store i32 2, ptr %p
  %v = load i32, ptr @I
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  store i32 1, ptr @I
  store i32 2, ptr %p
  ret i32 1
}

@I = internal global i32 0
