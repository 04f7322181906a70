; A load takes part of one store, or parts of several.
; expect: proved
; wrong: %x, 16 => %x, 8
; wrong: shl i32 %wide, 16 => shl i32 %wide, 15
define i32 @src(ptr %p, i32 %x, i16 %y) {
  store i32 %x, ptr %p
  %p4 = getelementptr inbounds i8, ptr %p, i64 4
  store i16 %y, ptr %p4
  %p2 = getelementptr inbounds i8, ptr %p, i64 2
  %v = load i32, ptr %p2, align 2
  ret i32 %v
}

define i32 @tgt(ptr %p, i32 %x, i16 %y) {
  store i32 %x, ptr %p
  %p4 = getelementptr inbounds i8, ptr %p, i64 4
  store i16 %y, ptr %p4
  %low = lshr i32 %x, 16
  %wide = zext i16 %y to i32
  %high = shl i32 %wide, 16
  %v = or i32 %high, %low
  ret i32 %v
}
