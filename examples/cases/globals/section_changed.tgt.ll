@g = global i32 1, section "b"

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
