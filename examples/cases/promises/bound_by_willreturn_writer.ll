; The callee of a function that returns must return. So the new attribute refutes nothing.
; expect: unknown

declare void @use(ptr) memory(argmem: write)

define void @src(ptr %p) willreturn {
  call void @use(ptr %p)
  ret void
}

define void @tgt(ptr %p) willreturn {
  call void @use(ptr %p) willreturn
  ret void
}
