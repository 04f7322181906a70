; An `unordered` load takes the value of the load before it.
; expect: proved
define i32 @src(ptr %p) {
  %x = load atomic i32, ptr %p acquire, align 4
  %y = load atomic i32, ptr %p unordered, align 4
  %z = sub i32 %x, %y
  ret i32 %z
}

define i32 @tgt(ptr %p) {
  %x = load atomic i32, ptr %p acquire, align 4
  ret i32 0
}
