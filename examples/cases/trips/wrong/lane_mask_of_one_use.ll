; The lanes of the source's mask come from one use of `%x`, so the second is on only if the first is.
; expect: refuted

define i2 @src(i8 %x) {
  %m = call <2 x i1> @llvm.get.active.lane.mask.v2i1.i8(i8 %x, i8 5)
  %r = bitcast <2 x i1> %m to i2
  ret i2 %r
}

define i2 @tgt(i8 %x) {
  %a = call <2 x i1> @llvm.get.active.lane.mask.v2i1.i8(i8 %x, i8 5)
  %b = call <2 x i1> @llvm.get.active.lane.mask.v2i1.i8(i8 %x, i8 5)
  %m = shufflevector <2 x i1> %a, <2 x i1> %b, <2 x i32> <i32 0, i32 3>
  %r = bitcast <2 x i1> %m to i2
  ret i2 %r
}

declare <2 x i1> @llvm.get.active.lane.mask.v2i1.i8(i8, i8)
