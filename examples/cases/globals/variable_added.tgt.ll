@table = constant i8 7

define i8 @f() {
  %v = load i8, ptr @table
  ret i8 %v
}
