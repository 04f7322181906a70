; f0x gives the bits of the type itself, 0x1.8p1 is 3, and a NaN payload leaves out the quiet bit.
; expect: proved
define <6 x i32> @src() {
  %r = bitcast <6 x float> <float f0x3F800000, float 0x1.8p1, float +inf, float -qnan, float +nan(0x1), float +snan(0x1)> to <6 x i32>
  ret <6 x i32> %r
}

define <6 x i32> @tgt() {
  ret <6 x i32> <i32 1065353216, i32 1077936128, i32 2139095040, i32 -4194304, i32 2143289345, i32 2139095041>
}
