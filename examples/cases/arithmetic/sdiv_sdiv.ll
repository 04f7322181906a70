; expect: proved
define i32 @src(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %m = mul nsw i32 %y, %z
  %p = icmp sgt i32 %y, 0
  call void @llvm.assume(i1 %p)
  %r = sdiv i32 %x, %m
  ret i32 %r
}
define i32 @tgt(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %d = sdiv i32 %x, %y
  %r = sdiv i32 %d, %z
  ret i32 %r
}
