; Wrong. The caller can reach the result through its own memory too.
; expect: unknown
declare ptr @malloc(i64)

define ptr @src(ptr noalias %p) {
  %m = call ptr @malloc(i64 8)
  store ptr %m, ptr %p
  ret ptr %m
}

define noalias ptr @tgt(ptr noalias %p) {
  %m = call ptr @malloc(i64 8)
  store ptr %m, ptr %p
  ret ptr %m
}
