; expect: unknown
; The callee may release, as a fence does.
declare void @unlock()
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc"

define ptr @src(i16 noundef %tag) {
  %node = call ptr @malloc(i64 2)
  store i16 %tag, ptr %node, align 1
  call void @unlock()
  ret ptr %node
}

define ptr @tgt(i16 noundef %tag) {
  %node = call ptr @malloc(i64 2)
  call void @unlock()
  store i16 %tag, ptr %node, align 1
  ret ptr %node
}
