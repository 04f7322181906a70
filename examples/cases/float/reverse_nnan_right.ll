; Right. The flag makes a NaN poison on both sides.
; expect: proved
define <2 x float> @src(<2 x float> %x) {
  %r = call nnan <2 x float> @llvm.vector.reverse(<2 x float> %x)
  %n = fneg <2 x float> %r
  ret <2 x float> %n
}

define <2 x float> @tgt(<2 x float> %x) {
  %n = fneg nnan <2 x float> %x
  %r = call <2 x float> @llvm.vector.reverse(<2 x float> %n)
  ret <2 x float> %r
}
