; Wrong. The callee writes its caller's stack.
; expect: unknown
define void @h(ptr %p) {
  store i32 1, ptr %p
  ret void
}

define i32 @src() {
  %a = alloca i32
  call void @h(ptr %a)
  %r = load i32, ptr %a
  ret i32 %r
}

define i32 @tgt() {
  %a = alloca i32
  tail call void @h(ptr %a)
  %r = load i32, ptr %a
  ret i32 %r
}
