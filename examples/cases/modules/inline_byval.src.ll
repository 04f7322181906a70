; A callee that only reads needs no copy.
; expect: proved

define i32 @g(ptr byval(i32) align 4 %p) memory(argmem: read) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @f(ptr noundef %p) {
  %v = call i32 @g(ptr byval(i32) align 4 %p)
  store i32 5, ptr %p, align 4
  ret i32 %v
}
