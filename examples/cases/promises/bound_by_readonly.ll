; The callee has its pointer from a `readonly` parameter. So the new attribute refutes nothing.
; expect: unknown

declare void @use(ptr)

define void @src(ptr readonly %p) {
  call void @use(ptr %p)
  ret void
}

define void @tgt(ptr readonly %p) {
  call void @use(ptr readonly %p)
  ret void
}
