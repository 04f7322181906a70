; An attribute of a later release is the same on both sides.
; expect: proved
define i8 @src(i8 someday(3) %x) tomorrow {
  %r = mul i8 %x, 2
  ret i8 %r
}
define i8 @tgt(i8 someday(3) %x) tomorrow {
  %r = shl i8 %x, 1
  ret i8 %r
}
