; No ordinary type needs more than 16.
; expect: refuted
target triple = "x86_64-unknown-linux-gnu"
declare ptr @malloc(i64)

define ptr @src() {
  %p = call ptr @malloc(i64 64)
  ret ptr %p
}

define ptr @tgt() {
  %p = call align 32 ptr @malloc(i64 64)
  ret ptr %p
}
