; A cast that has no meaning here still makes all its lanes of one use of its operand.
; expect: refuted

define <2 x i64> @src() {
  %x = sext i1 undef to i128
  %m = bitcast i128 %x to <2 x i64>
  %f = freeze <2 x i64> %m
  ret <2 x i64> %f
}

define <2 x i64> @tgt() {
  %x = sext i1 undef to i128
  %m = bitcast i128 %x to <2 x i64>
  %s = shufflevector <2 x i64> %m, <2 x i64> %m, <2 x i32> <i32 0, i32 3>
  %f = freeze <2 x i64> %s
  ret <2 x i64> %f
}
