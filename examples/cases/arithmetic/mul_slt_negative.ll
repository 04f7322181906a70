; expect: proved
define i1 @src(i64 %x, i64 %y, i64 %z) {
  %pre = icmp slt i64 %z, 0
  call void @llvm.assume(i1 %pre)
  %a = mul nsw i64 %x, %z
  %b = mul nsw i64 %y, %z
  %r = icmp slt i64 %a, %b
  ret i1 %r
}
define i1 @tgt(i64 %x, i64 %y, i64 %z) {
  %r = icmp sgt i64 %x, %y
  ret i1 %r
}
