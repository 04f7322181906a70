; What one call of `@h` promises does not hold for another, which reaches it through a pointer.
; expect: refuted

@g = global i32 0
@slot = constant ptr @h
declare void @h(i32)

define i32 @src() {
  call void @h(i32 0) memory(none)
  %f = load ptr, ptr @slot
  store i32 1, ptr @g
  call void %f(i32 1)
  %x = load i32, ptr @g
  ret i32 %x
}

define i32 @tgt() {
  call void @h(i32 0) memory(none)
  %f = load ptr, ptr @slot
  store i32 1, ptr @g
  call void %f(i32 1)
  ret i32 1
}
