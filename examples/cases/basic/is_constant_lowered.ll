; What is not yet known may be given up, and what has become known is constant.
; expect: proved
define i1 @src(i32 %x) {
  %zero = and i32 %x, 0
  %a = call i1 @llvm.is.constant.i32(i32 %x)
  %b = call i1 @llvm.is.constant.i32(i32 %zero)
  %r = xor i1 %a, %b
  ret i1 %r
}

define i1 @tgt(i32 %x) {
  ret i1 true
}
