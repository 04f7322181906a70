; Without the freeze an undef argument stays undef.
; expect: refuted
; flags: --no-poison-input

define i8 @src(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  ret i8 %x
}
