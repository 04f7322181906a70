; LLVM drops the `range` as it reads the declaration.
; expect: refuted
declare range(i8 0, 2) i8 @llvm.ctpop.i8(i8)

define i1 @src(i8 %x) {
  %n = call i8 @llvm.ctpop.i8(i8 %x)
  %c = icmp ult i8 %n, 2
  ret i1 %c
}

define i1 @tgt(i8 %x) {
  ret i1 true
}
