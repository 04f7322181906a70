; This `malloc` may set `errno`, which `%e` may point to.
; expect: unknown
; reason: the side effects of allocators

declare ptr @malloc(i64) nounwind willreturn memory(inaccessiblemem: readwrite, errnomem: write)

define i32 @src(ptr %e, ptr %out) {
  %p = call ptr @malloc(i64 4)
  %x = load i32, ptr %e
  store ptr %p, ptr %out
  ret i32 %x
}

define i32 @tgt(ptr %e, ptr %out) {
  %x = load i32, ptr %e
  %p = call ptr @malloc(i64 4)
  store ptr %p, ptr %out
  ret i32 %x
}
