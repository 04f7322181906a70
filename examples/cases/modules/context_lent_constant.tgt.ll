@s = internal global i32 0
@c = external constant i32

define i32 @f() {
  %r = load i32, ptr @c
  ret i32 %r
}
