; expect: proved
define i1 @src(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %pre = icmp sgt i32 %z, 0
  call void @llvm.assume(i1 %pre)
  %a = mul nsw i32 %x, %z
  %b = mul nsw i32 %y, %z
  %r = icmp slt i32 %a, %b
  ret i1 %r
}
define i1 @tgt(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %r = icmp slt i32 %x, %y
  ret i1 %r
}
