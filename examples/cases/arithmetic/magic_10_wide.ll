; expect: proved
define i64 @src(i64 noundef %x) {
  %r = udiv i64 %x, 10
  ret i64 %r
}
define i64 @tgt(i64 noundef %x) {
  %w = zext i64 %x to i128
  %m = mul i128 %w, 14757395258967641293
  %h = lshr i128 %m, 67
  %r = trunc i128 %h to i64
  ret i64 %r
}
