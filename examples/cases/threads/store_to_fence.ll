; A release fence and a store do all that a release store does.
; expect: proved

@x = external global i32, align 4
@y = external global i32, align 4

define i32 @src(i32 noundef %v) {
  store i32 %v, ptr @y, align 4
  store atomic i32 1, ptr @x release, align 4
  ret i32 0
}

define i32 @tgt(i32 noundef %v) {
  store i32 %v, ptr @y, align 4
  fence release
  store atomic i32 1, ptr @x monotonic, align 4
  ret i32 0
}
