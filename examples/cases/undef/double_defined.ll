; Doubling by addition is right for a value that is not undef.
; expect: proved

define i8 @src(i8 noundef %x) {
  %r = mul i8 %x, 2
  ret i8 %r
}

define i8 @tgt(i8 noundef %x) {
  %r = add i8 %x, %x
  ret i8 %r
}
