; A further argument has a condition too.
; expect: unknown

define i32 @f(i32 %x, i32 %y) {
  ret i32 %x
}
