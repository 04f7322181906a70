; Right. An undef mask makes the whole result undef.
; expect: unknown
define <2 x i32> @src(<2 x i32> noundef %v) {
  %r = call <2 x i32> @llvm.experimental.vector.compress(<2 x i32> %v, <2 x i1> undef, <2 x i32> %v)
  ret <2 x i32> %r
}

define <2 x i32> @tgt(<2 x i32> noundef %v) {
  ret <2 x i32> undef
}
