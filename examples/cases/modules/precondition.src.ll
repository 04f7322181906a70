; Every caller passes a small number.
; expect: proved

define internal i8 @half(i8 noundef %x) noinline {
  %r = sdiv i8 %x, 2
  ret i8 %r
}

define i8 @f(i8 noundef %x) {
  %small = and i8 %x, 63
  %r = call i8 @half(i8 %small)
  ret i8 %r
}
