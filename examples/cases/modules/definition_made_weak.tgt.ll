declare extern_weak void @g()
define ptr @f() {
  ret ptr @g
}
