; The padding of a stored i1 is zero.
; expect: proved
; flags: --llvm 23
define i8 @src(ptr %p, i1 %x) {
  store i1 %x, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt(ptr %p, i1 %x) {
  store i1 %x, ptr %p
  %r = zext i1 %x to i8
  ret i8 %r
}
