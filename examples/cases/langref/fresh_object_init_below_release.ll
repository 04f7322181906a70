; The caller may publish the fresh object with a monotonic store, relying on the release fence that its initialisation
; now follows. llvm/llvm-project/issues/64188
; expect: refuted
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc"

define ptr @src(i16 noundef %tag) {
  %node = call ptr @malloc(i64 2)
  store i16 %tag, ptr %node, align 1
  fence release
  ret ptr %node
}

define ptr @tgt(i16 noundef %tag) {
  %node = call ptr @malloc(i64 2)
  fence release
  store i16 %tag, ptr %node, align 1
  ret ptr %node
}
