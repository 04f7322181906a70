; Monotonic stores to different locations are not ordered.
; expect: proved

@x = external global i32, align 4
@y = external global i32, align 4

define i32 @src(i32 noundef %v) {
  store atomic i32 1, ptr @x monotonic, align 4
  store atomic i32 2, ptr @y monotonic, align 4
  ret i32 0
}

define i32 @tgt(i32 noundef %v) {
  store atomic i32 2, ptr @y monotonic, align 4
  store atomic i32 1, ptr @x monotonic, align 4
  ret i32 0
}
