; Right. In old IR an alignment of 0 is that of an element.
; expect: proved
define <2 x i32> @src(<2 x ptr> %p, <2 x i1> noundef %m) {
  %r = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> %p, i32 0, <2 x i1> %m, <2 x i32> poison)
  ret <2 x i32> %r
}

define <2 x i32> @tgt(<2 x ptr> %p, <2 x i1> noundef %m) {
  %r = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> %p, i32 4, <2 x i1> %m, <2 x i32> poison)
  ret <2 x i32> %r
}

declare <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr>, i32, <2 x i1>, <2 x i32>)
