; The `tail` call gets a local, by way of the call before it.
; expect: refuted

define i32 @f(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  %r = load i32, ptr %a
  ret i32 %r
}
