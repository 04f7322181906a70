; `%a` and `%b` are the same set, and each use of it may take another member.
; expect: refuted

define i8 @src(i8 %x) {
  %a = mul i8 %x, %x
  %r = and i8 %a, 0
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  %y = add i8 %x, 0
  %a = mul i8 %x, %x
  %b = mul i8 %y, %y
  %r = sub i8 %a, %b
  ret i8 %r
}
