; The callee may write through its argument.
; expect: refuted
; reason: attributes

define void @src(ptr %p) {
  call void @use(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @use(ptr readonly %p)
  ret void
}

declare void @use(ptr)
