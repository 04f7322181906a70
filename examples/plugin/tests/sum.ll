define i32 @sum(i32 %x) {
  %a = add i32 %x, 3
  %b = add i32 %a, 4
  ret i32 %b
}
