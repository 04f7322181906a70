; Wrong. The call sees the choice in memory, and need not return when it is 0.
; expect: unknown
declare void @use() nounwind

define i8 @src(ptr noundef %p) {
  %any = freeze i8 poison
  store i8 %any, ptr %p
  call void @use()
  %one = udiv i8 %any, %any
  ret i8 %one
}

define i8 @tgt(ptr noundef %p) {
  store i8 1, ptr %p
  call void @use()
  ret i8 2
}
