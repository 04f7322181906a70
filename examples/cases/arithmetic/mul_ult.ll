; expect: proved
define i1 @src(i64 noundef %x, i64 noundef %y, i64 noundef %z) {
  %pre = icmp ne i64 %z, 0
  call void @llvm.assume(i1 %pre)
  %a = mul nuw i64 %x, %z
  %b = mul nuw i64 %y, %z
  %r = icmp ult i64 %a, %b
  ret i1 %r
}
define i1 @tgt(i64 noundef %x, i64 noundef %y, i64 noundef %z) {
  %r = icmp ult i64 %x, %y
  ret i1 %r
}
