; The caller's memory is leaked.
; expect: unknown

define void @src(ptr %p) {
  call void @free(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  ret void
}

declare void @free(ptr)
