; A load may be narrowed, but a wider one could be poison.
; expect: proved
; wrong: %p, i64 2 => %p, i64 0
; wrong in src: %wide = load i32, ptr %p => %p2 = getelementptr i8, ptr %p, i64 3\n  %wide = load i32, ptr %p2, align 1
define i16 @src(ptr %p) {
  %wide = load i32, ptr %p
  %high = lshr i32 %wide, 16
  %v = trunc i32 %high to i16
  ret i16 %v
}

define i16 @tgt(ptr %p) {
  %p2 = getelementptr inbounds i8, ptr %p, i64 2
  %v = load i16, ptr %p2
  ret i16 %v
}
