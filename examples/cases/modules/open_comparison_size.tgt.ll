@a = constant [2 x i8] c"a\00"
@d = constant [2 x i8] c"d\00"

declare i32 @strcoll(ptr, ptr)

define i32 @f() {
  ret i32 -1
}
