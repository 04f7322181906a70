; The source can give all of its uses the value of the one use in the target.
; expect: proved

define i8 @src(i8 %x, i8 %y) {
  %a = and i8 %x, %y
  %o = or i8 %x, %y
  %r = add i8 %a, %o
  ret i8 %r
}

define i8 @tgt(i8 %x, i8 %y) {
  %r = add i8 %x, %y
  ret i8 %r
}
