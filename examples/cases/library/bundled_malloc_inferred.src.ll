; The bundle makes the call an unknown one, but the attributes are still those of the library.
; expect: unknown

declare ptr @malloc(i64)

define ptr @f() {
  %p = call ptr @malloc(i64 8) [ "deopt"(i32 1) ]
  ret ptr %p
}
