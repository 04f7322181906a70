; The call writes nothing by its own attributes, not by its callee's.
; expect: unknown
; reason: no way to do here

declare void @use(ptr)

define void @src(ptr %p) {
  call void @use(ptr %p) memory(read)
  ret void
}

define void @tgt(ptr %p) {
  call void @use(ptr %p) memory(read) nosync
  ret void
}
