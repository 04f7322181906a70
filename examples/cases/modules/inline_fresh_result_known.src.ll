; The result is new to the caller, but the body has had it before the inner call.
; expect: refuted

declare noalias ptr @make()
declare ptr @pass(ptr)

define ptr @g() {
  %m = call ptr @make()
  %r = call ptr @pass(ptr %m)
  store i32 2, ptr %m
  ret ptr %r
}

define ptr @f() {
  %r = call noalias ptr @g()
  ret ptr %r
}
