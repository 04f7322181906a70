; Whoever calls the pointer would rely on it.
; expect: unsupported
; reason: noreturn
declare void @g()

define ptr @f() {
  ret ptr @g
}
