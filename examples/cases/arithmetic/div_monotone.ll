; expect: proved
define i1 @src(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %pre = icmp ule i32 %x, %y
  call void @llvm.assume(i1 %pre)
  %a = udiv i32 %x, %z
  %b = udiv i32 %y, %z
  %r = icmp ule i32 %a, %b
  ret i1 %r
}
define i1 @tgt(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %r = or i1 true, true
  ret i1 %r
}
