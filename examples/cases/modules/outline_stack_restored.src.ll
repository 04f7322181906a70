; The local is gone when the store is reached.
; expect: unknown

define i32 @f(i32 noundef %x) {
  ret i32 1
}
