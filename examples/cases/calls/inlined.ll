; The callee's body shows that the two agree.
; expect: proved

define i8 @src(i8 %x) {
  %r = call i8 @next(i8 %x)
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}

define i8 @next(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
