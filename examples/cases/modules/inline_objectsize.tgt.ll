@buffer = internal global [8 x i8] zeroinitializer

define i64 @f() {
  ret i64 8
}
