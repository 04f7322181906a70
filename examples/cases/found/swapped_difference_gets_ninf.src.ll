; expect: refuted
; flags: --assume llvm
; passes: instcombine
; The difference of two infinities is a NaN, which the `fneg ninf` allows.
define float @f(float %x, float %y) {
  %difference = fsub float %x, %y
  %r = fneg ninf nsz float %difference
  ret float %r
}
