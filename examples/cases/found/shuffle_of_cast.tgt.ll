define <4 x i8> @f(<4 x i4> %x) {
  %1 = shufflevector <4 x i4> %x, <4 x i4> poison, <4 x i32> <i32 4, i32 5, i32 2, i32 3>
  %r = zext <4 x i4> %1 to <4 x i8>
  ret <4 x i8> %r
}
