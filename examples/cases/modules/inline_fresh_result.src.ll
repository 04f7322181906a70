; The body gets the result from the inner call alone.
; expect: proved

declare ptr @pass(ptr)

define ptr @g() {
  %r = call ptr @pass(ptr null)
  ret ptr %r
}

define ptr @f() {
  %r = call noalias ptr @g()
  ret ptr %r
}
