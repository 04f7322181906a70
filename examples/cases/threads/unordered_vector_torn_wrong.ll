; Wrong. The two halves may come from two stores.
; expect: unknown
define <2 x i32> @src(ptr %p) {
  %a = load atomic <2 x i32>, ptr %p unordered, align 8
  ret <2 x i32> %a
}

define <2 x i32> @tgt(ptr %p) {
  %a = load atomic <2 x i32>, ptr %p unordered, align 8
  %b = load atomic <2 x i32>, ptr %p unordered, align 8
  %r = shufflevector <2 x i32> %a, <2 x i32> %b, <2 x i32> <i32 0, i32 3>
  ret <2 x i32> %r
}
