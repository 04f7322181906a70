declare void @g(ptr)

define i32 @f(ptr %p) {
  store i32 1, ptr %p
  call void @g(ptr %p)
  ret i32 1
}
