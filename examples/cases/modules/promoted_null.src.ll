; Only the callee may load from null.
; expect: unknown

define internal i32 @g(ptr %p) null_pointer_is_valid {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @f(ptr noundef %p) {
  %r = call i32 @g(ptr %p)
  ret i32 %r
}
