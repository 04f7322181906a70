; The local is there throughout.
; expect: proved

define i32 @f(i32 noundef %x) {
  ret i32 1
}
