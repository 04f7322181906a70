; The callee has no other pointer that could alias this one. So the new attribute refutes nothing.
; expect: unknown

declare void @use(ptr) memory(argmem: write)

define void @src(ptr %p) {
  call void @use(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @use(ptr noalias %p)
  ret void
}
