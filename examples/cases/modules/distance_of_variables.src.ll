; Where variables lie is up to the linker.
; expect: proved

@a = internal global i32 1
@unused = internal global [64 x i8] zeroinitializer
@b = internal global i32 2

define i64 @f() {
  %x = ptrtoint ptr @a to i64
  %y = ptrtoint ptr @b to i64
  %d = sub i64 %y, %x
  %square = mul i64 %d, %d
  ret i64 %square
}
