; A freeze moves to the operand of an addition without flags.
; expect: proved

define i32 @src(i32 %x) {
  %a = add i32 %x, 1
  %r = freeze i32 %a
  ret i32 %r
}

define i32 @tgt(i32 %x) {
  %f = freeze i32 %x
  %r = add i32 %f, 1
  ret i32 %r
}
