; Whether `@h` keeps the pointer is not looked into.
; expect: unknown
; reason: internal
@g = internal global i32 0

define internal void @h(ptr %q) {
  ret void
}

define void @k() {
  call void @h(ptr @g)
  ret void
}

define i32 @src(ptr %p) {
  store i32 1, ptr @g
  store i32 2, ptr %p
  %v = load i32, ptr @g
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  store i32 1, ptr @g
  store i32 2, ptr %p
  ret i32 1
}
