; The function may read other memory, and so may its callee.
; expect: refuted

declare void @use(ptr) memory(read)

define void @src(ptr %p) memory(read) {
  call void @use(ptr %p)
  ret void
}

define void @tgt(ptr %p) memory(read) {
  call void @use(ptr %p) memory(argmem: read)
  ret void
}
