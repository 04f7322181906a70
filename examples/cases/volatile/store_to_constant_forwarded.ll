; expect: unknown
; reason: volatile store to a constant
@rom = external constant i8
define i8 @src(i8 %x) {
  store volatile i8 %x, ptr @rom
  %r = load i8, ptr @rom
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  store volatile i8 %x, ptr @rom
  ret i8 %x
}
