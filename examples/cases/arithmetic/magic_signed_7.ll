; expect: proved
define i32 @src(i32 noundef %x) {
  %r = sdiv i32 %x, 7
  ret i32 %r
}
define i32 @tgt(i32 noundef %x) {
  %w = sext i32 %x to i64
  %m = mul i64 %w, -1840700269
  %h = lshr i64 %m, 32
  %t = trunc i64 %h to i32
  %a = add i32 %t, %x
  %s = ashr i32 %a, 2
  %n = lshr i32 %a, 31
  %r = add i32 %s, %n
  ret i32 %r
}
