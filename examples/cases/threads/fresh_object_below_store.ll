; expect: unknown
; A thread that acquires the flag and gets the pointer by a relaxed store may read undef.
@flag = global i32 0
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc"

define ptr @src(i16 noundef %tag) {
  %node = call ptr @malloc(i64 2)
  store i16 %tag, ptr %node, align 1
  store atomic i32 1, ptr @flag release, align 4
  ret ptr %node
}

define ptr @tgt(i16 noundef %tag) {
  %node = call ptr @malloc(i64 2)
  store atomic i32 1, ptr @flag release, align 4
  store i16 %tag, ptr %node, align 1
  ret ptr %node
}
