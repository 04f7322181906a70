; `m + m - m` is `m` only if `%x` is not undef. Freezing the result does not undo that.
; expect: refuted

define i8 @src(i8 %x) {
  %m = call i8 @llvm.umin.i8(i8 %x, i8 2)
  ret i8 %m
}

define i8 @tgt(i8 %x) {
  %m = call i8 @llvm.umin.i8(i8 %x, i8 2)
  %twice = add i8 %m, %m
  %again = sub i8 %twice, %m
  %r = freeze i8 %again
  ret i8 %r
}
