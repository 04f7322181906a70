; No one can name it.
; expect: proved
@g = internal global i32 1

define void @f() {
  ret void
}
