; The function has written nothing that its callee could read back.
; expect: unknown

declare void @use(ptr)

define void @src(ptr %p) memory(write) {
  call void @use(ptr %p)
  ret void
}

define void @tgt(ptr %p) memory(write) {
  call void @use(ptr %p) memory(write)
  ret void
}
