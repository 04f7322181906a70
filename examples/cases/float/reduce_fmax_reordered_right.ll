; Right. This reduction has no fixed order.
; expect: unknown
define float @src(<4 x float> noundef %v) {
  %s = shufflevector <4 x float> %v, <4 x float> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %r = call float @llvm.vector.reduce.fmax(<4 x float> %s)
  ret float %r
}

define float @tgt(<4 x float> noundef %v) {
  %r = call float @llvm.vector.reduce.fmax(<4 x float> %v)
  ret float %r
}
