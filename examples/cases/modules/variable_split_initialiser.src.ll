; One begins with the content of the field that went.
; expect: refuted

@s = internal global { i32, i32, i32 } { i32 1, i32 2, i32 3 }, align 4

define i32 @turn(i32 noundef %x) {
  %a = load i32, ptr @s, align 4
  %c = load i32, ptr getelementptr (i8, ptr @s, i64 8), align 4
  store i32 %c, ptr @s, align 4
  store i32 %x, ptr getelementptr (i8, ptr @s, i64 4), align 4
  store i32 %x, ptr getelementptr (i8, ptr @s, i64 8), align 4
  ret i32 %a
}
