; So it may from below.
; expect: proved

@x = external global i32, align 4
@y = external global i32, align 4

define i32 @src(i32 noundef %v) {
  store atomic i32 1, ptr @x release, align 4
  %b = load i32, ptr @y, align 4
  ret i32 %b
}

define i32 @tgt(i32 noundef %v) {
  %b = load i32, ptr @y, align 4
  store atomic i32 1, ptr @x release, align 4
  ret i32 %b
}
