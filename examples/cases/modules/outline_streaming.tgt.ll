define internal i32 @part() "aarch64_pstate_sm_body" {
  %r = call i32 @llvm.vscale.i32()
  ret i32 %r
}

define i32 @f() {
  %r = call i32 @part()
  ret i32 %r
}
