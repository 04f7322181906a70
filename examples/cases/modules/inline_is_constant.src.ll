; Inlining may show the argument to be constant.
; expect: proved

define internal i1 @g(i32 %x) {
  %r = call i1 @llvm.is.constant.i32(i32 %x)
  ret i1 %r
}

define i1 @f() {
  %r = call i1 @g(i32 1)
  ret i1 %r
}
