; Other modules name it.
; expect: unsupported
; reason: loss
@g = global i32 1

define void @f() {
  ret void
}
