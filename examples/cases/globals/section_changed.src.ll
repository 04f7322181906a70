; A section is part of the interface.
; expect: unsupported
; reason: section
@g = global i32 1, section "a"

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
