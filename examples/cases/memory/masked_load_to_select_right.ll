; Right. A masked load is a load and a `select`, for a poison or undef mask too.
; expect: proved
define <2 x i32> @src(ptr align 4 dereferenceable(8) %p, <2 x i1> %m, <2 x i32> %v) {
  %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> %m, <2 x i32> %v)
  ret <2 x i32> %r
}

define <2 x i32> @tgt(ptr align 4 dereferenceable(8) %p, <2 x i1> %m, <2 x i32> %v) {
  %l = load <2 x i32>, ptr %p, align 4
  %r = select <2 x i1> %m, <2 x i32> %l, <2 x i32> %v
  ret <2 x i32> %r
}
