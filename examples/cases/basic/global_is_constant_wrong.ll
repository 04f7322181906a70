; Wrong. The address of a global is no manifest constant.
; expect: refuted
define i1 @src() {
  %r = call i1 @llvm.is.constant(ptr @g)
  ret i1 %r
}

define i1 @tgt() {
  ret i1 true
}

@g = global i32 0
