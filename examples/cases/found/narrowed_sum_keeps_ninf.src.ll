; expect: refuted
; flags: --assume llvm
; passes: instcombine
; The narrow sum overflows where the wide one does not.
define half @f(half %x, half %y) {
  %a = fpext half %x to float
  %b = fpext half %y to float
  %sum = fadd ninf float %a, %b
  %r = fptrunc float %sum to half
  ret half %r
}
