; The new function bounds `vscale`.
; expect: unknown
define i32 @f() {
  %v = call i32 @llvm.vscale.i32()
  ret i32 %v
}
