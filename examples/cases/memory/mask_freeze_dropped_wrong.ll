; Wrong. A poison mask gives a poison lane.
; expect: refuted
define <2 x i32> @src(ptr %p, <2 x i1> %m, <2 x i32> %v) {
  %f = freeze <2 x i1> %m
  %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> %f, <2 x i32> %v)
  ret <2 x i32> %r
}

define <2 x i32> @tgt(ptr %p, <2 x i1> %m, <2 x i32> %v) {
  %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> %m, <2 x i32> %v)
  ret <2 x i32> %r
}
