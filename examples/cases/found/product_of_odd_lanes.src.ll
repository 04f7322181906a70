; expect: refuted
; flags: --assume llvm
; passes: instcombine
; The product of three times -1 is not 1.
define i32 @f(<3 x i1> %x) {
  %signs = sext <3 x i1> %x to <3 x i32>
  %r = call i32 @llvm.vector.reduce.mul.v3i32(<3 x i32> %signs)
  ret i32 %r
}
