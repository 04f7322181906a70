; The load is copied into two branches, of which only one runs, so the register is still read once.
; expect: proved

define i32 @src(ptr noundef %status, i1 noundef %wants_low) {
entry:
  %word = load volatile i32, ptr %status
  br i1 %wants_low, label %low, label %high
low:
  %l = and i32 %word, 255
  ret i32 %l
high:
  %h = lshr i32 %word, 24
  ret i32 %h
}

define i32 @tgt(ptr noundef %status, i1 noundef %wants_low) {
entry:
  br i1 %wants_low, label %low, label %high
low:
  %word = load volatile i32, ptr %status
  %l = and i32 %word, 255
  ret i32 %l
high:
  %copy = load volatile i32, ptr %status
  %h = lshr i32 %copy, 24
  ret i32 %h
}
