declare void @g() noreturn

define ptr @f() {
  ret ptr @g
}
