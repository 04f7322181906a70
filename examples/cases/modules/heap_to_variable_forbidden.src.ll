; The function may not access a variable.
; expect: refuted

define i32 @f(i32 noundef %x) memory(none) {
  %slot = alloca i32, align 4
  store i32 %x, ptr %slot, align 4
  %v = load i32, ptr %slot, align 4
  ret i32 %v
}
