; The variable may lie in another shared object.
; expect: unsupported
; reason: localexec
@g = external thread_local global i32

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
