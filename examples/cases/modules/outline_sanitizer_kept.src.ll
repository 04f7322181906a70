; The new function has its caller's guarantees and target.
; expect: proved

define i8 @f(ptr %p) sanitize_address uwtable "target-cpu"="x86-64" {
  %r = load i8, ptr %p
  ret i8 %r
}
