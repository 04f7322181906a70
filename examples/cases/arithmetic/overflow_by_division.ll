; expect: proved
define i1 @src(i64 noundef %x, i64 noundef %y) {
  %m = mul i64 %x, %y
  %d = udiv i64 %m, %x
  %r = icmp ne i64 %d, %y
  ret i1 %r
}
define i1 @tgt(i64 noundef %x, i64 noundef %y) {
  %o = call {i64, i1} @llvm.umul.with.overflow.i64(i64 %x, i64 %y)
  %r = extractvalue {i64, i1} %o, 1
  ret i1 %r
}
