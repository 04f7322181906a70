; The target no longer frees a block that it has handed out.
; expect: unknown
; reason: no longer frees

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @use(ptr) nofree

define void @src() {
  %p = call ptr @malloc(i64 4)
  call void @use(ptr %p)
  call void @free(ptr %p)
  ret void
}

define void @tgt() {
  %p = call ptr @malloc(i64 4)
  call void @use(ptr %p)
  ret void
}
