define internal i32 @low(i32 noundef %x) noinline {
  %r = and i32 %x, 511
  ret i32 %r
}

define i8 @f(i32 noundef %x) {
  %r = call i32 @low(i32 %x)
  %t = trunc i32 %r to i8
  ret i8 %t
}
