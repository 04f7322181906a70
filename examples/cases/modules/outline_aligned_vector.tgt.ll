define internal <2 x ptr> @h(<2 x ptr> %p) {
  ret <2 x ptr> %p
}

define <2 x ptr> @f(<2 x ptr> %p) {
  %r = call <2 x ptr> @h(<2 x ptr> align 8 %p)
  ret <2 x ptr> %r
}
