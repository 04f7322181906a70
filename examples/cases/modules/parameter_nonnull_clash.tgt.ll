define i32 @g(ptr nonnull %p) {
  ret i32 1
}

define i32 @f() {
  %r = call i32 @g(ptr noundef null)
  ret i32 %r
}
