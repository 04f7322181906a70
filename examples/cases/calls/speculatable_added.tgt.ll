declare i8 @g(i8) nounwind memory(none) speculatable

define i8 @f(i8 noundef %x) {
  %r = call i8 @g(i8 %x)
  ret i8 %r
}
