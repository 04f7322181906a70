@g = global i8 0

define i8 @peek(i8 noundef %x) nounwind willreturn memory(read) {
  %v = load i8, ptr @g
  %r = add i8 %v, %x
  ret i8 %r
}

define void @f(i8 noundef %x) {
  store i8 1, ptr @g
  ret void
}
