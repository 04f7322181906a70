; expect: refuted
define i1 @src(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %d = udiv i32 %x, %y
  %r = icmp ult i32 %d, %z
  ret i1 %r
}
define i1 @tgt(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %m = mul i32 %y, %z
  %r = icmp ult i32 %x, %m
  ret i1 %r
}
