; The sum and its carry come from one use of `%x`.
; expect: refuted

define { i8, i1 } @src(i8 %x) {
  %m = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 5)
  %f = freeze { i8, i1 } %m
  ret { i8, i1 } %f
}

define { i8, i1 } @tgt(i8 %x) {
  %m = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 5)
  %s = add i8 %x, 5
  %r = insertvalue { i8, i1 } %m, i8 %s, 0
  %f = freeze { i8, i1 } %r
  ret { i8, i1 } %f
}

declare { i8, i1 } @llvm.uadd.with.overflow.i8(i8, i8)
