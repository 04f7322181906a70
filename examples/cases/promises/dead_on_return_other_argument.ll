; The callee may write through the second argument alone.
; expect: unknown

declare void @fill(ptr, ptr)

define void @src(ptr %p) {
  call void @fill(ptr dead_on_return %p, ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @fill(ptr dead_on_return %p, ptr dead_on_return %p)
  ret void
}
