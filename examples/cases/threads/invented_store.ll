; Writing back what was read races with a reader, although no atomic is in sight.
; expect: refuted

@x = external global i32, align 4

define i32 @src(i32 noundef %v) {
  %a = load i32, ptr @x, align 4
  ret i32 %a
}

define i32 @tgt(i32 noundef %v) {
  %a = load i32, ptr @x, align 4
  store i32 %a, ptr @x, align 4
  ret i32 %a
}
