; The question is still asked of the same value.
; expect: proved
define i1 @src(i32 noundef %x) {
  %y = mul i32 %x, 2
  %r = call i1 @llvm.is.constant.i32(i32 %y)
  ret i1 %r
}

define i1 @tgt(i32 noundef %x) {
  %y = shl i32 %x, 1
  %r = call i1 @llvm.is.constant.i32(i32 %y)
  ret i1 %r
}
