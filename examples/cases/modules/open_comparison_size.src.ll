; Only the sign of a comparison is fixed.
; expect: unknown

@a = constant [2 x i8] c"a\00"
@d = constant [2 x i8] c"d\00"

declare i32 @strcoll(ptr, ptr)

define i32 @f() {
  %r = call i32 @strcoll(ptr @a, ptr @d)
  ret i32 %r
}
