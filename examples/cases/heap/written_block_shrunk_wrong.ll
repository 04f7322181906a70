; Wrong. The callee may write all sixteen bytes.
; expect: unknown
define void @src() {
entry:
  %m = call ptr @malloc(i64 16)
  call void @wo(ptr %m)
  call void @free(ptr %m)
  ret void
}

define void @tgt() {
entry:
  %m = call ptr @malloc(i64 4)
  call void @wo(ptr %m)
  call void @free(ptr %m)
  ret void
}

declare void @wo(ptr) memory(argmem: write) nounwind willreturn
declare ptr @malloc(i64)
declare void @free(ptr)
