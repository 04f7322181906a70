; nsz may flip the zero operand to -0, which adds nothing.
; expect: proved
; flags: --llvm 23
define float @src(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float %r
}
define float @tgt(float %x) {
  ret float %x
}
