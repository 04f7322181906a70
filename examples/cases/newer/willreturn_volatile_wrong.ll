; A volatile load may trap.
; expect: refuted
; flags: --llvm 23
define i8 @src(ptr %p) {
  %r = load volatile i8, ptr %p
  ret i8 %r
}
define i8 @tgt(ptr %p) willreturn {
  %r = load volatile i8, ptr %p
  ret i8 %r
}
