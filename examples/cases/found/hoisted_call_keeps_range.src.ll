; expect: refuted
; flags: --assume llvm
; passes: gvn-hoist
; The `range` of one call comes to bind both.
define i8 @f(i8 %x, i1 %c) {
entry:
  br i1 %c, label %then, label %else
then:
  %a = call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %a
else:
  %b = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %b
}
