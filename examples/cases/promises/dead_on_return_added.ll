; The caller's caller may still read that memory.
; expect: refuted

define void @src(ptr %p) {
  call void @g(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @g(ptr dead_on_return %p)
  ret void
}

declare void @g(ptr)
