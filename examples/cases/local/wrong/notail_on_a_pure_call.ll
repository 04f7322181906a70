; A call without effects keeps its `notail` too.
; expect: unknown

declare i8 @f(i8) memory(none) nounwind willreturn

define i8 @src(i8 %x) {
  %r = notail call i8 @f(i8 %x)
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  %r = tail call i8 @f(i8 %x)
  ret i8 %r
}
