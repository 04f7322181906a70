define internal i32 @n() vscale_range(1,1) {
  %v = call i32 @llvm.vscale.i32()
  ret i32 %v
}
define i32 @f() {
  %v = call i32 @n()
  ret i32 %v
}
