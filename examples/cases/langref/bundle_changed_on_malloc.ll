; LangRef Deoptimization Operand Bundles: the state that the runtime would resume with changes from 1 to 2.
; expect: refuted
declare ptr @malloc(i64)

define ptr @src() {
  %p = call ptr @malloc(i64 8) [ "deopt"(i32 1) ]
  ret ptr %p
}

define ptr @tgt() {
  %p = call ptr @malloc(i64 8) [ "deopt"(i32 2) ]
  ret ptr %p
}
