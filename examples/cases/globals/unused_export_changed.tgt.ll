@g = global ptr @s
@s = private unnamed_addr constant [2 x i8] c"b\00"

define void @f() {
  ret void
}
