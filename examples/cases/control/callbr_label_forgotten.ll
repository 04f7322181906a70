; Wrong. The assembly may jump.
; expect: refuted
define i32 @src(i32 noundef %x) {
  %out = callbr i32 asm sideeffect "", "=r,0,!i"(i32 %x) to label %fell [label %jumped]
fell:
  ret i32 %out
jumped:
  ret i32 0
}

define i32 @tgt(i32 noundef %x) {
  %out = callbr i32 asm sideeffect "", "=r,0,!i"(i32 %x) to label %fell [label %jumped]
jumped:
  br label %fell
fell:
  ret i32 %out
}
