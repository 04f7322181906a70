; The allocator and the other function may share state.
; expect: unknown
; reason: the side effects of allocators

declare ptr @take(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="pool"
declare void @reset() nounwind willreturn

define ptr @src() {
  %p = call ptr @take(i64 4)
  call void @reset()
  ret ptr %p
}

define ptr @tgt() {
  call void @reset()
  %p = call ptr @take(i64 4)
  ret ptr %p
}
