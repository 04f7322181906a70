; No operand is zero, so the difference is +0.
; expect: refuted
; flags: --llvm 23
define float @src() {
  %r = fsub nsz float 1.0, 1.0
  ret float %r
}
define float @tgt() {
  ret float -0.0
}
