; expect: refuted
; flags: --assume llvm
; passes: sroa
; Poison spreads from a lane that is not read.
define i16 @f(<4 x i8> %x) {
  %local = alloca i32
  store i32 0, ptr %local
  store <4 x i8> %x, ptr %local
  %r = load i16, ptr %local
  ret i16 %r
}
