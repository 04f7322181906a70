define i8 @f(ptr noundef %p, ptr noundef %q) {
  %wide = load i16, ptr %p, align 1
  %1 = trunc i16 %wide to i8
  store i16 %wide, ptr %q, align 1
  ret i8 %1
}
