define i32 @first(i32 noundef %a, i32 %b) {
  ret i32 %a
}

define i32 @f(i32 noundef %x) {
  %r = call i32 @first(i32 noundef %x, i32 poison)
  ret i32 %r
}
