; The function is the same, but its first call returns another value.
; expect: refuted

@g = global i32 1

define i32 @get() {
  %v = load i32, ptr @g
  ret i32 %v
}
