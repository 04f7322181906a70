; Wrong. The allocator gets another arena.
; expect: unknown
declare ptr @mk(ptr, i64) allockind("alloc,uninitialized") allocsize(1) "alloc-family"="x"
define ptr @src(ptr %a, ptr %b) {
  %p = call ptr @mk(ptr %a, i64 1)
  ret ptr %p
}

define ptr @tgt(ptr %a, ptr %b) {
  %p = call ptr @mk(ptr %b, i64 1)
  ret ptr %p
}
