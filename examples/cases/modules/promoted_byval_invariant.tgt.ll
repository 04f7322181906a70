define internal i32 @g(i32 %v) {
  ret i32 %v
}

define i32 @f(ptr noundef %p) {
  %v = load i32, ptr %p, align 4, !invariant.load !{}
  %r = call i32 @g(i32 %v)
  store i32 1, ptr %p, align 4
  ret i32 %r
}
