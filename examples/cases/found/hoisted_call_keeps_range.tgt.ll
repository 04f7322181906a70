define i8 @f(i8 %x, i1 %c) {
entry:
  %a = call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %x)
  br i1 %c, label %then, label %else
then:
  ret i8 %a
else:
  ret i8 %a
}
