; The local is not given to a `tail` call.
; expect: proved

define i32 @f(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  %r = load i32, ptr %a
  ret i32 %r
}
