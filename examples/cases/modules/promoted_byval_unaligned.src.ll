; The copy is aligned, but the original need not be.
; expect: refuted

define internal i32 @g(ptr byval(i32) %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @f(ptr noundef %p) {
  %r = call i32 @g(ptr byval(i32) %p)
  ret i32 %r
}
