; Both lanes of the power come of one use of its exponent.
; expect: unknown

define i2 @src(i1 %x) {
  %n = zext i1 %x to i32
  %v = call <2 x float> @llvm.powi.v2f32.i32(<2 x float> splat (float 2.0), i32 %n)
  %b = fcmp oeq <2 x float> %v, splat (float 1.0)
  %r = bitcast <2 x i1> %b to i2
  ret i2 %r
}

define i2 @tgt(i1 %x) {
  %n = zext i1 %x to i32
  %v = call <2 x float> @llvm.powi.v2f32.i32(<2 x float> splat (float 2.0), i32 %n)
  %s = shufflevector <2 x float> %v, <2 x float> %v, <2 x i32> <i32 0, i32 3>
  %b = fcmp oeq <2 x float> %s, splat (float 1.0)
  %r = bitcast <2 x i1> %b to i2
  ret i2 %r
}
