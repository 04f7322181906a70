; expect: proved
define i32 @src(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %m = mul nuw i32 %y, %z
  %r = udiv i32 %x, %m
  ret i32 %r
}
define i32 @tgt(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %d = udiv i32 %x, %y
  %r = udiv i32 %d, %z
  ret i32 %r
}
