; An elementwise load is one atomic load for each element, in no fixed order.
; expect: proved
define <2 x i32> @src(ptr noundef %p) {
  %v = load atomic elementwise <2 x i32>, ptr %p monotonic, align 8
  ret <2 x i32> %v
}

define <2 x i32> @tgt(ptr noundef %p) {
  %q = getelementptr i8, ptr %p, i64 4
  %a = load atomic i32, ptr %p monotonic, align 8
  %b = load atomic i32, ptr %q monotonic, align 4
  %u = insertelement <2 x i32> poison, i32 %a, i64 0
  %v = insertelement <2 x i32> %u, i32 %b, i64 1
  ret <2 x i32> %v
}
