; expect: proved
define i1 @src(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %l = and i32 %z, 1
  %pre = icmp ne i32 %l, 0
  call void @llvm.assume(i1 %pre)
  %a = mul i32 %x, %z
  %b = mul i32 %y, %z
  %r = icmp eq i32 %a, %b
  ret i1 %r
}
define i1 @tgt(i32 noundef %x, i32 noundef %y, i32 noundef %z) {
  %r = icmp eq i32 %x, %y
  ret i1 %r
}
