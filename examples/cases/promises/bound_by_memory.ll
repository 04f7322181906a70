; The function may write nothing, so neither may its callee. So the new attribute refutes nothing.
; expect: unknown

declare void @use(ptr)

define void @src(ptr %p) memory(argmem: read) {
  call void @use(ptr %p)
  ret void
}

define void @tgt(ptr %p) memory(argmem: read) {
  call void @use(ptr %p) memory(read)
  ret void
}
