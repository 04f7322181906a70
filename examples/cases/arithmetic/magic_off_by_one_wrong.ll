; expect: refuted
define i32 @src(i32 noundef %x) {
  %r = udiv i32 %x, 1000
  ret i32 %r
}
define i32 @tgt(i32 noundef %x) {
  %w = zext i32 %x to i64
  %m = mul i64 %w, 137438954
  %h = lshr i64 %m, 37
  %r = trunc i64 %h to i32
  ret i32 %r
}
