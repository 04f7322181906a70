; expect: proved
define i32 @src(i32 noundef %x) {
  %a = urem i32 %x, 10
  %d = udiv i32 %x, 10
  %b = urem i32 %d, 7
  %m = mul i32 %b, 10
  %r = add i32 %a, %m
  ret i32 %r
}
define i32 @tgt(i32 noundef %x) {
  %r = urem i32 %x, 70
  ret i32 %r
}
