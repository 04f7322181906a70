; The callee can reach no memory that it could free.
; expect: unknown

define void @src(ptr %p) memory(argmem: write) {
  call void @use()
  ret void
}

define void @tgt(ptr %p) nofree memory(argmem: write) {
  call void @use()
  ret void
}

declare void @use()
