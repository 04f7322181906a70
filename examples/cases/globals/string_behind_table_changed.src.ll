; The table is written alike, but leads to another string.
; expect: refuted
@s = private unnamed_addr constant [2 x i8] c"a\00"
@t = internal constant [1 x ptr] [ptr @s]

define i8 @f() {
  %p = load ptr, ptr @t
  %c = load i8, ptr %p
  ret i8 %c
}
