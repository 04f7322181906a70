; The call makes poison of each pointer that is not aligned.
; expect: refuted

define <2 x ptr> @f(<2 x ptr> %p) {
  ret <2 x ptr> %p
}
