; Spreading what was gathered gives the masked bits back.
; expect: proved
define i8 @src(i8 noundef %x, i8 noundef %m) {
  %g = call i8 @llvm.pext.i8(i8 %x, i8 %m)
  %r = call i8 @llvm.pdep.i8(i8 %g, i8 %m)
  ret i8 %r
}
define i8 @tgt(i8 noundef %x, i8 noundef %m) {
  %r = and i8 %x, %m
  ret i8 %r
}
define i8 @src_order() {
  %r = call i8 @llvm.pext.i8(i8 u0x9A, i8 u0xCC)
  ret i8 %r
}
define i8 @tgt_order() {
  ret i8 10
}
