declare ptr @pass(ptr)

define ptr @g() {
  %r = call ptr @pass(ptr null)
  ret ptr %r
}

define ptr @f() {
  %r = call noalias ptr @pass(ptr null)
  ret ptr %r
}
