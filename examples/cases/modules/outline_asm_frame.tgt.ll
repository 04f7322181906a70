define internal i64 @part() {
  %s = call i64 asm sideeffect "mov 8(%rbp), $0", "=r"()
  ret i64 %s
}

define i64 @f() {
  %s = call i64 @part()
  ret i64 %s
}
