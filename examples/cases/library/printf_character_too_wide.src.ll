; `%c` takes an `int`.
; expect: unknown
; reason: format takes

@s = constant [3 x i8] c"%c\00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

define void @f(i32 noundef %x) {
  %r = call i32 @putchar(i32 %x)
  ret void
}
