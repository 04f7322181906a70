; No one in the module looks at the address.
; expect: proved
@g = global i32 1

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
