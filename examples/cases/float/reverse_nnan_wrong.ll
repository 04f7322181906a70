; Wrong. The flag makes a NaN poison.
; expect: refuted
define <2 x float> @src(<2 x float> %x) {
  %r = call <2 x float> @llvm.vector.reverse(<2 x float> %x)
  ret <2 x float> %r
}

define <2 x float> @tgt(<2 x float> %x) {
  %r = call nnan <2 x float> @llvm.vector.reverse(<2 x float> %x)
  ret <2 x float> %r
}
