; The range at the call makes poison, which the callee now rules out.
; expect: refuted

define i32 @g(i32 noundef %x) {
  ret i32 %x
}

define i32 @f(i32 noundef %x) {
  %r = call range(i32 0, 2) i32 @g(i32 %x)
  ret i32 0
}
