declare noalias ptr @make()
declare ptr @pass(ptr)

define ptr @g() {
  %m = call ptr @make()
  %r = call ptr @pass(ptr %m)
  store i32 2, ptr %m
  ret ptr %r
}

define ptr @f() {
  %m = call ptr @make()
  %r = call noalias ptr @pass(ptr %m)
  store i32 2, ptr %m
  ret ptr %r
}
