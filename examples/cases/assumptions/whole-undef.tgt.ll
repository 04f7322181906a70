define i2 @f(i2 noundef %b, i2 %s, ptr noundef %p) {
  %twice = shl i2 %s, 1
  %first = add i2 %b, %twice
  store i2 %first, ptr %p, align 1
  %second = add i2 %first, %s
  ret i2 %second
}
