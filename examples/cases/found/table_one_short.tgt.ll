target datalayout = "e-i64:64-n8:16:32:64"
define i4 @f(i4 noundef %y) {
switch.lookup:
  %switch.cast = zext i4 %y to i60
  %switch.shiftamt = mul nuw nsw i60 %switch.cast, 4
  %switch.downshift = lshr i60 -4027518721, %switch.shiftamt
  %switch.masked = trunc i60 %switch.downshift to i4
  ret i4 %switch.masked
}
