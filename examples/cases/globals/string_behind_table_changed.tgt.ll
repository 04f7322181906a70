@s = private unnamed_addr constant [2 x i8] c"b\00"
@t = internal constant [1 x ptr] [ptr @s]

define i8 @f() {
  %p = load ptr, ptr @t
  %c = load i8, ptr %p
  ret i8 %c
}
