; A plain store may move into a critical section.
; expect: proved

@x = external global i32, align 4
@y = external global i32, align 4

define i32 @src(i32 noundef %v) {
  store i32 %v, ptr @y, align 4
  %a = load atomic i32, ptr @x acquire, align 4
  ret i32 %a
}

define i32 @tgt(i32 noundef %v) {
  %a = load atomic i32, ptr @x acquire, align 4
  store i32 %v, ptr @y, align 4
  ret i32 %a
}
