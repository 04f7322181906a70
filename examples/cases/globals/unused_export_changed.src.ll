; Other modules read it.
; expect: unsupported
; reason: initialiser
@g = global ptr @s
@s = private unnamed_addr constant [2 x i8] c"a\00"

define void @f() {
  ret void
}
