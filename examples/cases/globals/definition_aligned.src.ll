; A definition outside any section may gain alignment.
; expect: proved
@g = global i32 1, align 4

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}
