define i8 @f(ptr noundef %count, ptr noundef %status) {
  store i8 1, ptr %count, align 1
  %s = load volatile i8, ptr %status, align 1
  ret i8 1
}
