@g = external thread_local(localexec) global i32

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
