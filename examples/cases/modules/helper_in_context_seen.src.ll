; The caller looks at it.
; expect: refuted

define internal i32 @low(i32 noundef %x) noinline {
  %r = and i32 %x, 255
  ret i32 %r
}

define i8 @f(i32 noundef %x) {
  %r = call i32 @low(i32 %x)
  %s = lshr i32 %r, 1
  %t = trunc i32 %s to i8
  ret i8 %t
}
