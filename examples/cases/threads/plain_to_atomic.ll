; A plain store may become atomic.
; expect: proved

@x = external global i32, align 4

define i32 @src(i32 noundef %v) {
  store i32 %v, ptr @x, align 4
  ret i32 0
}

define i32 @tgt(i32 noundef %v) {
  store atomic i32 %v, ptr @x monotonic, align 4
  ret i32 0
}
