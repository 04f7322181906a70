; The flag lets a later pass change the order of the sum.
; expect: unknown
; reason: taken for an unknown function

define float @src(<4 x float> %x, <4 x i1> %m) {
  %r = call float @llvm.vp.reduce.fadd.v4f32(float 0.0, <4 x float> %x, <4 x i1> %m, i32 4)
  ret float %r
}

define float @tgt(<4 x float> %x, <4 x i1> %m) {
  %r = call reassoc float @llvm.vp.reduce.fadd.v4f32(float 0.0, <4 x float> %x, <4 x i1> %m, i32 4)
  ret float %r
}
