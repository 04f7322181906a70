; A load may become an acquire.
; expect: proved

@x = external global i32, align 4
@y = external global i32, align 4

define i32 @src(i32 noundef %v) {
  %a = load atomic i32, ptr @x monotonic, align 4
  %b = load i32, ptr @y, align 4
  ret i32 %b
}

define i32 @tgt(i32 noundef %v) {
  %a = load atomic i32, ptr @x seq_cst, align 4
  %b = load i32, ptr @y, align 4
  ret i32 %b
}
