; expect: refuted
; flags: --assume llvm
; passes: sroa
; A volatile load may not change from floating point to integer.
define float @f(i32 %x) {
  %local = alloca i32
  store i32 %x, ptr %local
  %r = load volatile float, ptr %local
  ret float %r
}
