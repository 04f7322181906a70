; A call that touches no memory still leaves poison in a `dead_on_return` argument.
; expect: refuted

define i8 @src(ptr %p) {
  %x = load i8, ptr %p
  %r = call i8 @pure(ptr %p)
  ret i8 %x
}

define i8 @tgt(ptr %p) {
  %r = call i8 @pure(ptr %p)
  %x = load i8, ptr %p
  ret i8 %x
}

declare i8 @pure(ptr dead_on_return) nounwind willreturn memory(none)
