; Without elementwise the vector is read at once, and with it the halves may come from two stores of another thread.
; expect: refuted
define <2 x i32> @src(ptr noundef %p) {
  %v = load atomic <2 x i32>, ptr %p monotonic, align 8
  ret <2 x i32> %v
}

define <2 x i32> @tgt(ptr noundef %p) {
  %v = load atomic elementwise <2 x i32>, ptr %p monotonic, align 8
  ret <2 x i32> %v
}
