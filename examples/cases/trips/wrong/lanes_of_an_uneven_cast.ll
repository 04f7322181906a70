; Both lanes of the cast have bits from one use of `%x`.
; expect: refuted

define i2 @src(i1 %x) {
  %m = sext i1 %x to i4
  %k = insertelement <3 x i4> zeroinitializer, i4 %m, i32 1
  %v = bitcast <3 x i4> %k to <2 x i6>
  %b = icmp ne <2 x i6> %v, zeroinitializer
  %r = bitcast <2 x i1> %b to i2
  ret i2 %r
}

define i2 @tgt(i1 %x) {
  %m = sext i1 %x to i4
  %k = insertelement <3 x i4> zeroinitializer, i4 %m, i32 1
  %v = bitcast <3 x i4> %k to <2 x i6>
  %s = shufflevector <2 x i6> %v, <2 x i6> %v, <2 x i32> <i32 0, i32 3>
  %b = icmp ne <2 x i6> %s, zeroinitializer
  %r = bitcast <2 x i1> %b to i2
  ret i2 %r
}
