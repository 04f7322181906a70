@g = global [2 x i32] zeroinitializer

define i32 @get() {
  %v = load i32, ptr @g
  ret i32 %v
}
