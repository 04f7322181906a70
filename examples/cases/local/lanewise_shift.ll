; What holds of one arbitrary lane holds of all.
; expect: proved
; wrong: splat (i32 1) => <i32 1, i32 1, i32 1, i32 2>
; wrong: shl <4 x i32> %v, splat (i32 1) => add <4 x i32> %v, %v
define <4 x i32> @src(<4 x i32> %v) {
  %r = mul <4 x i32> %v, splat (i32 2)
  ret <4 x i32> %r
}

define <4 x i32> @tgt(<4 x i32> %v) {
  %r = shl <4 x i32> %v, splat (i32 1)
  ret <4 x i32> %r
}
