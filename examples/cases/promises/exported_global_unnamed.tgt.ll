@a = unnamed_addr constant i8 1

define i8 @f() {
  %value = load i8, ptr @a
  ret i8 %value
}
