; Each element is a store of its own.
; expect: proved
define void @src(ptr %p, <2 x i32> noundef %v) {
  store atomic elementwise <2 x i32> %v, ptr %p monotonic, align 8
  ret void
}
define void @tgt(ptr %p, <2 x i32> noundef %v) {
  %a = extractelement <2 x i32> %v, i64 0
  %b = extractelement <2 x i32> %v, i64 1
  %q = getelementptr i8, ptr %p, i64 4
  store atomic i32 %a, ptr %p monotonic, align 8
  store atomic i32 %b, ptr %q monotonic, align 4
  ret void
}
