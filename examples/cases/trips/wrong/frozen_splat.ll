; The source freezes lanes that come from one use of undef, and so are equal.
; expect: refuted

define <2 x i8> @src() {
  %a = insertelement <2 x i8> poison, i8 undef, i32 0
  %m = shufflevector <2 x i8> %a, <2 x i8> poison, <2 x i32> zeroinitializer
  %f = freeze <2 x i8> %m
  ret <2 x i8> %f
}

define <2 x i8> @tgt() {
  %a = insertelement <2 x i8> poison, i8 undef, i32 0
  %m = insertelement <2 x i8> %a, i8 undef, i32 1
  %f = freeze <2 x i8> %m
  ret <2 x i8> %f
}
