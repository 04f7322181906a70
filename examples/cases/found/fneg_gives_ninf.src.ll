; expect: refuted
; flags: --assume llvm
; passes: instcombine
; The quotient is finite although `%y` is not, and only the `fneg` has `ninf`.
define float @f(float %x, float %y) {
  %quotient = fdiv float %x, %y
  %r = fneg ninf float %quotient
  ret float %r
}
