define internal i32 @part(i32 %x, ...) {
  ret i32 %x
}

define i32 @f(i32 %x, i32 %y) {
  %r = call i32 (i32, ...) @part(i32 %x, i32 noundef %y)
  ret i32 %r
}
