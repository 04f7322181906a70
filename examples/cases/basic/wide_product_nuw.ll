; A negative factor is a large unsigned one.
; expect: refuted

define i128 @src(i64 %x, i64 %y) {
  %a = sext i64 %x to i128
  %b = sext i64 %y to i128
  %r = mul i128 %a, %b
  ret i128 %r
}

define i128 @tgt(i64 %x, i64 %y) {
  %a = sext i64 %x to i128
  %b = sext i64 %y to i128
  %r = mul nuw i128 %a, %b
  ret i128 %r
}
