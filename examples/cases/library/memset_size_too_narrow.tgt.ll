declare ptr @memset(ptr, i32, i32)

define void @f(ptr %p) {
  %r = call ptr @memset(ptr %p, i32 0, i32 1)
  ret void
}
