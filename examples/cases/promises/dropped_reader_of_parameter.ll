; The dropped callee could have kept %p only in an exception.
; expect: unknown

declare void @look(ptr) memory(read) willreturn
declare void @use(ptr)

define void @src(ptr noalias %p, ptr %q) nounwind {
  call void @look(ptr %p)
  call void @use(ptr %q)
  ret void
}

define void @tgt(ptr noalias %p, ptr %q) nounwind {
  call void @use(ptr %q)
  ret void
}
