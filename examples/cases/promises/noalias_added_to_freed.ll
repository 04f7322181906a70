; It is written and freed through the one pointer.
; expect: proved
declare void @free(ptr)

define void @src(ptr %p, ptr %q) {
  store i8 1, ptr %q
  call void @free(ptr %q)
  ret void
}

define void @tgt(ptr %p, ptr noalias %q) {
  store i8 1, ptr %q
  call void @free(ptr %q)
  ret void
}
