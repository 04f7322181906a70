; Wrong. The tail call within `@h` may write the local.
; expect: refuted
declare void @g(ptr)
define void @h(ptr %p) {
  tail call void @g(ptr %p)
  ret void
}

define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @h(ptr %a)
  %r = load i32, ptr %a
  ret i32 %r
}

define i32 @tgt() {
  %a = alloca i32
  store i32 1, ptr %a
  tail call void @g(ptr %a)
  ret i32 1
}
