; The product of two 64-bit numbers fits in 128 bits.
; expect: proved

define i128 @src(i64 %x, i64 %y) {
  %a = sext i64 %x to i128
  %b = sext i64 %y to i128
  %r = mul i128 %a, %b
  ret i128 %r
}

define i128 @tgt(i64 %x, i64 %y) {
  %a = sext i64 %x to i128
  %b = sext i64 %y to i128
  %r = mul nsw i128 %a, %b
  ret i128 %r
}
