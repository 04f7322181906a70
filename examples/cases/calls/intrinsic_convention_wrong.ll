; The call has another convention than its callee.
; expect: unknown
; reason: fastcc

define i32 @src(i32 %x) {
  %r = call i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %r
}

define i32 @tgt(i32 %x) {
  %r = call fastcc i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %r
}
