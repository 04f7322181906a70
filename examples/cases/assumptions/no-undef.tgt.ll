declare void @use(i8)

define i8 @f(i8 noundef %b, i8 %s) {
  %first = mul i8 %b, %s
  call void @use(i8 %first)
  %second = add i8 %first, %s
  ret i8 %second
}
