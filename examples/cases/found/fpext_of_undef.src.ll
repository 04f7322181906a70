; expect: refuted
; flags: --assume llvm
; passes: instsimplify
; Not every `double` is an extended `float`.
define double @f() {
  %r = fpext float undef to double
  ret double %r
}
