; expect: refuted
; flags: --assume llvm
; passes: instcombine
; With `nsz` on the division, the sign of an infinite result is open.
define float @f(float %x) {
  %quotient = fdiv float %x, 0.0
  %r = fneg nsz float %quotient
  ret float %r
}
