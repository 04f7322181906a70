; It still demands a defined one.
; expect: refuted

define i32 @first(i32 noundef %a, i32 noundef %b) {
  ret i32 %a
}

define i32 @f(i32 noundef %x) {
  %r = call i32 @first(i32 noundef %x, i32 noundef 5)
  ret i32 %r
}
