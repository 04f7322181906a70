@s.0 = internal unnamed_addr global i32 1, align 4
@s.1 = internal unnamed_addr global i32 2, align 4

define i32 @turn(i32 noundef %x) {
  %a = load i32, ptr @s.0, align 4
  %c = load i32, ptr @s.1, align 4
  store i32 %c, ptr @s.0, align 4
  store i32 %x, ptr @s.1, align 4
  ret i32 %a
}
