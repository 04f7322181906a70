; The same, with a wrong sum.
; expect: refuted

@s = internal global i32 0
@c = available_externally constant i32 7

define i32 @f() {
  %r = load i32, ptr @c
  %v = load i32, ptr @s
  %t = add i32 %r, %v
  ret i32 %t
}
