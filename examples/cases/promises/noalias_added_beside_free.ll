; What is written through `%q` may be freed through `%p`.
; expect: refuted
declare void @free(ptr)

define void @src(ptr %p, ptr %q) {
  store i8 1, ptr %q
  call void @free(ptr %p)
  ret void
}

define void @tgt(ptr %p, ptr noalias %q) {
  store i8 1, ptr %q
  call void @free(ptr %p)
  ret void
}
