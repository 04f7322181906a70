define i32 @g(ptr byval(i32) align 4 %p) memory(argmem: read) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @f(ptr noundef %p) {
  %v = load i32, ptr %p, align 4
  store i32 5, ptr %p, align 4
  ret i32 %v
}
