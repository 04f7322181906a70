@s = constant [3 x i8] c"%c\00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

define void @f(i8 noundef %x) {
  %y = zext i8 %x to i32
  %r = call i32 @putchar(i32 %y)
  ret void
}
