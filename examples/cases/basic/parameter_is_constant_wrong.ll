; Wrong. A parameter is no manifest constant, unless inlining makes it one.
; expect: unknown
; reason: the source's choices
define i1 @src(i32 %x) {
  %r = call i1 @llvm.is.constant.i32(i32 %x)
  ret i1 %r
}

define i1 @tgt(i32 %x) {
  ret i1 true
}
