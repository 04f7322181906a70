; Loads side by side become one.
; expect: proved
; wrong in src: shl i32 %b32, 16 => shl i32 %b32, 17
; wrong in src: %p, i64 2 => %p, i64 4
; wrong: align 2 => align 4
define i32 @src(ptr %p) {
  %a = load i16, ptr %p
  %p2 = getelementptr inbounds i8, ptr %p, i64 2
  %b = load i16, ptr %p2
  %a32 = zext i16 %a to i32
  %b32 = zext i16 %b to i32
  %high = shl i32 %b32, 16
  %v = or i32 %high, %a32
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  %v = load i32, ptr %p, align 2
  ret i32 %v
}
