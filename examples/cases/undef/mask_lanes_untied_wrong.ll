; If %x is undef, the source loads both lanes or neither.
; expect: refuted

@t = constant [2 x i8] [i8 1, i8 1]

define i16 @src(i1 %x) {
  %m0 = insertelement <2 x i1> poison, i1 %x, i32 0
  %m = shufflevector <2 x i1> %m0, <2 x i1> poison, <2 x i32> zeroinitializer
  %v = call <2 x i8> @llvm.masked.load.v2i8(ptr @t, <2 x i1> %m, <2 x i8> zeroinitializer)
  %r = bitcast <2 x i8> %v to i16
  ret i16 %r
}

define i16 @tgt(i1 %x) {
  %a = select i1 %x, i16 1, i16 0
  %b = select i1 %x, i16 256, i16 0
  %r = or i16 %a, %b
  ret i16 %r
}
