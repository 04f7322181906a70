; No one is told the size.
; expect: proved
declare ptr @malloc(i64)
declare void @free(ptr)

define void @src() {
  %p = call ptr @malloc(i64 64)
  call void @free(ptr %p)
  ret void
}

define void @tgt() {
  %p = call ptr @malloc(i64 128)
  call void @free(ptr %p)
  ret void
}
