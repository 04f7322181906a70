; Right, since the bytes are dead after the call, so it must not be refuted.
; expect: unknown

define i32 @src(ptr %p) {
  call void @g(ptr dead_on_return %p)
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  call void @g(ptr dead_on_return %p)
  ret i32 0
}

declare void @g(ptr)
