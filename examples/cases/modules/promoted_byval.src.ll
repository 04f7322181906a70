; The caller loads what the callee loaded from its copy.
; expect: proved

define internal i32 @g(ptr byval(i32) align 4 %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @f(ptr noundef %p) {
  %r = call i32 @g(ptr byval(i32) align 4 %p)
  ret i32 %r
}
