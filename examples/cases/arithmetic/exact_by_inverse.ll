; expect: proved
define i64 @src(i64 noundef %x) {
  %r = sdiv exact i64 %x, 7
  ret i64 %r
}
define i64 @tgt(i64 noundef %x) {
  %r = mul i64 %x, 7905747460161236407
  ret i64 %r
}
