; Wrong. The current rounding mode need not be the default.
; expect: unsupported
define <16 x float> @src(<16 x float> %x) strictfp {
  %r = call <16 x float> @llvm.x86.avx512.add.ps.512(<16 x float> %x, <16 x float> splat (float 1.0), i32 4) strictfp
  ret <16 x float> %r
}

define <16 x float> @tgt(<16 x float> %x) strictfp {
  %r = call <16 x float> @llvm.x86.avx512.add.ps.512(<16 x float> %x, <16 x float> splat (float 1.0), i32 8) strictfp
  ret <16 x float> %r
}
