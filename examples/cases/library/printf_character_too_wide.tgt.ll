@s = constant [3 x i8] c"%c\00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

define void @f(i32 noundef %x) {
  %y = zext i32 %x to i128
  %r = call i32 (ptr, ...) @printf(ptr @s, i128 %y)
  ret void
}
