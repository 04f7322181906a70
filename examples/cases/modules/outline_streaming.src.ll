; `vscale` is another in streaming mode.
; expect: unsupported
; reason: only one of the two

define i32 @f() {
  %r = call i32 @llvm.vscale.i32()
  ret i32 %r
}
