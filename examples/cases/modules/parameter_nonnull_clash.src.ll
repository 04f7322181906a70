; The callee now makes poison of null, which the call rules out.
; expect: refuted

define i32 @g(ptr %p) {
  ret i32 1
}

define i32 @f() {
  %r = call i32 @g(ptr noundef null)
  ret i32 %r
}
