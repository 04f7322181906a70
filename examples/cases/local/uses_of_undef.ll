; A loaded value may be undef, so it may not gain a use.
; expect: proved
; wrong: shl i32 %v, 1 => add i32 %v, %v
; wrong: shl i32 %v, 1 => shl nsw i32 %v, 1
define i32 @src(ptr %p) {
  %v = load i32, ptr %p
  %r = mul i32 %v, 2
  ret i32 %r
}

define i32 @tgt(ptr %p) {
  %v = load i32, ptr %p
  %r = shl i32 %v, 1
  ret i32 %r
}
