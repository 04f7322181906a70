; expect: proved
define i32 @src(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %m = mul nuw i32 %x, %y
  %s = add nuw i32 %m, %z
  %r = urem i32 %s, %y
  ret i32 %r
}
define i32 @tgt(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %r = urem i32 %z, %y
  ret i32 %r
}
