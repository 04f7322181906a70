; The result is the upper half of the unsigned product.
; expect: proved
declare i8 @llvm.umulh.i8(i8, i8)

define i8 @src(i8 noundef %x, i8 noundef %y) {
  %a = zext i8 %x to i16
  %b = zext i8 %y to i16
  %m = mul nuw i16 %a, %b
  %h = lshr i16 %m, 8
  %r = trunc i16 %h to i8
  ret i8 %r
}

define i8 @tgt(i8 noundef %x, i8 noundef %y) {
  %r = call i8 @llvm.umulh.i8(i8 %x, i8 %y)
  ret i8 %r
}
