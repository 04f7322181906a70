; Right. The output holds at both labels.
; expect: proved
define i32 @src(i32 noundef %x) {
  %out = callbr i32 asm sideeffect "", "=r,0,!i"(i32 %x) to label %fell [label %jumped]
fell:
  ret i32 %out
jumped:
  %same = add i32 %out, 0
  ret i32 %same
}

define i32 @tgt(i32 noundef %x) {
  %out = callbr i32 asm sideeffect "", "=r,0,!i"(i32 %x) to label %fell [label %jumped]
jumped:
  br label %fell
fell:
  ret i32 %out
}
