; A load is folded into each of its two users, so the device register is read twice.
; expect: refuted

define i32 @src(ptr noundef %status) {
  %word = load volatile i32, ptr %status
  %low = and i32 %word, 255
  %high = lshr i32 %word, 24
  %sum = add i32 %low, %high
  ret i32 %sum
}

define i32 @tgt(ptr noundef %status) {
  %word = load volatile i32, ptr %status
  %low = and i32 %word, 255
  %again = load volatile i32, ptr %status
  %high = lshr i32 %again, 24
  %sum = add i32 %low, %high
  ret i32 %sum
}
