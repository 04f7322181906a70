; expect: refuted
; flags: --assume llvm
; passes: vector-combine
; Lanes of undef become poison.
define <4 x i8> @f(<4 x i4> %x) {
  %wide = zext <4 x i4> %x to <4 x i8>
  %r = shufflevector <4 x i8> %wide, <4 x i8> undef, <4 x i32> <i32 4, i32 5, i32 2, i32 3>
  ret <4 x i8> %r
}
