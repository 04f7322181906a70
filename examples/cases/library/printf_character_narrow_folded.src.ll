; The source's call is undefined, or means this.
; expect: proved

@s = constant [3 x i8] c"%c\00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

define void @f(i8 noundef %x) {
  %r = call i32 (ptr, ...) @printf(ptr @s, i8 %x)
  ret void
}
