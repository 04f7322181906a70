define internal i32 @g(i32 %v) null_pointer_is_valid {
  ret i32 %v
}

define i32 @f(ptr noundef %p) {
  %v = load i32, ptr %p, align 4
  %r = call i32 @g(i32 %v)
  ret i32 %r
}
