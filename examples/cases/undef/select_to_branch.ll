; Branching on undef is undefined; selecting on it is not.
; expect: refuted
; flags: --no-poison-input

define i8 @src(i1 %c) {
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}

define i8 @tgt(i1 %c) {
  br i1 %c, label %one, label %two
one:
  ret i8 1
two:
  ret i8 2
}
