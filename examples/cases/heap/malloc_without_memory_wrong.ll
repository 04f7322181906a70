; Wrong. `malloc` accesses memory that the module cannot.
; expect: unknown
declare ptr @malloc(i64)

define ptr @src() {
  %p = call ptr @malloc(i64 8)
  ret ptr %p
}

define ptr @tgt() memory(none) {
  %p = call ptr @malloc(i64 8)
  ret ptr %p
}
