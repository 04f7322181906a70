; Wrong. The callee keeps its word, and its store is lost.
; expect: refuted
define void @h(ptr %p) memory(argmem: write) nounwind willreturn {
  store i32 1, ptr %p
  ret void
}

define void @src(ptr %p) {
  call void @h(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  ret void
}
