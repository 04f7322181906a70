; The source's two bytes come from one use of `%x`, and so are equal.
; expect: refuted

define i16 @src(i8 %x) {
  %one = insertelement <2 x i8> poison, i8 %x, i64 0
  %v = shufflevector <2 x i8> %one, <2 x i8> poison, <2 x i32> zeroinitializer
  %r = bitcast <2 x i8> %v to i16
  ret i16 %r
}

define i16 @tgt(i8 %x) {
  %one = insertelement <2 x i8> poison, i8 %x, i64 0
  %v = insertelement <2 x i8> %one, i8 %x, i64 1
  %r = bitcast <2 x i8> %v to i16
  ret i16 %r
}
