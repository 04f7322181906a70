define i8 @half(i8 noundef range(i8 0, 64) %x) noinline {
  %r = lshr i8 %x, 1
  ret i8 %r
}

define i8 @f(i8 noundef %x) {
  %small = and i8 %x, 63
  %r = call i8 @half(i8 %small)
  ret i8 %r
}
