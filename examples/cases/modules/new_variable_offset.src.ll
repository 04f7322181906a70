; A new thread-local variable stands for a value.
; expect: proved

define i32 @f(i32 noundef %x) {
  ret i32 %x
}
