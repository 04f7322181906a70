; Right. Both sides make the same call of `malloc`.
; expect: proved
declare noalias ptr @malloc(i64)

define noalias ptr @make(i64 %n) {
  %m = call ptr @malloc(i64 %n)
  ret ptr %m
}

define ptr @src() {
  %p = call ptr @make(i64 4)
  store i32 0, ptr %p
  ret ptr %p
}

define ptr @tgt() {
  %p = call ptr @malloc(i64 4)
  store i32 0, ptr %p
  ret ptr %p
}
