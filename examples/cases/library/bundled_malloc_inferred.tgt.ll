declare noalias noundef ptr @malloc(i64)

define ptr @f() {
  %p = call ptr @malloc(i64 8) [ "deopt"(i32 1) ]
  ret ptr %p
}
