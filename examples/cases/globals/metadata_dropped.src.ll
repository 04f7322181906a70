; Checks of control flow rely on `!type`.
; expect: unsupported
; reason: !type
@g = global i32 1, !type !{i64 0, !"T"}

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
