@g = thread_local global i32 1

define i32 @get() {
  %v = load i32, ptr @g
  ret i32 %v
}
