; If %x is undef, it decides both lanes of one expansion together.
; expect: refuted

@t = constant [2 x i8] [i8 1, i8 2]

define i2 @src(i1 %x) {
  %m = insertelement <2 x i1> splat (i1 true), i1 %x, i32 0
  %v = call <2 x i8> @llvm.masked.expandload.v2i8(ptr @t, <2 x i1> %m, <2 x i8> zeroinitializer)
  %b = trunc <2 x i8> %v to <2 x i1>
  %r = bitcast <2 x i1> %b to i2
  ret i2 %r
}

define i2 @tgt(i1 %x) {
  %m = insertelement <2 x i1> splat (i1 true), i1 %x, i32 0
  %v = call <2 x i8> @llvm.masked.expandload.v2i8(ptr @t, <2 x i1> %m, <2 x i8> zeroinitializer)
  %s = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 0, i32 3>
  %b = trunc <2 x i8> %s to <2 x i1>
  %r = bitcast <2 x i1> %b to i2
  ret i2 %r
}
