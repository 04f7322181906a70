; expect: refuted
; flags: --assume llvm
; passes: correlated-propagation
; The shift gets flags that hold for the operand that is not chosen.
define i8 @f() {
  %x = select i1 false, i8 1, i8 undef
  %r = shl i8 %x, 1
  ret i8 %r
}
