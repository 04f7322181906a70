@g = external global i32, align 8

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
