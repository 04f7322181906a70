; A callee that frees this argument is undefined in the source.
; expect: unknown
; flags: --no-shortcuts

define void @src() {
entry:
  %m = call ptr @malloc(i64 4)
  call void @wo(ptr poison)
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

declare void @wo(ptr writeonly) memory(argmem: write) nounwind willreturn
declare ptr @malloc(i64)
declare void @free(ptr)
