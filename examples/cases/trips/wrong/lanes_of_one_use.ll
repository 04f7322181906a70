; The source's lanes come from one use of `%c`, and so are equal.
; expect: refuted

define i8 @src(i1 %c) {
  %v = select i1 %c, <2 x i8> splat (i8 1), <2 x i8> splat (i8 2)
  %r = call i8 @llvm.vector.reduce.xor.v2i8(<2 x i8> %v)
  ret i8 %r
}

define i8 @tgt(i1 %c) {
  %a = select i1 %c, i8 1, i8 2
  %r = xor i8 %a, %a
  ret i8 %r
}

declare i8 @llvm.vector.reduce.xor.v2i8(<2 x i8>)
