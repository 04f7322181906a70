; expect: proved
define i32 @src(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %a = udiv i32 %x, %y
  %r = udiv i32 %a, %z
  ret i32 %r
}
define i32 @tgt(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %a = udiv i32 %x, %z
  %r = udiv i32 %a, %y
  ret i32 %r
}
