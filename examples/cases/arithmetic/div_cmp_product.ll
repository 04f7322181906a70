; expect: proved
define i1 @src(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %o = call {i32, i1} @llvm.umul.with.overflow.i32(i32 %y, i32 %z)
  %f = extractvalue {i32, i1} %o, 1
  %pre = xor i1 %f, true
  call void @llvm.assume(i1 %pre)
  %d = udiv i32 %x, %y
  %r = icmp ult i32 %d, %z
  ret i1 %r
}
define i1 @tgt(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %m = mul i32 %y, %z
  %r = icmp ult i32 %x, %m
  ret i1 %r
}
