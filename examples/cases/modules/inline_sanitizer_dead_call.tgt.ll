define i8 @h(ptr %p) sanitize_address memory(read) nounwind willreturn {
  %r = load i8, ptr %p
  ret i8 %r
}

define void @f(ptr %p) {
  ret void
}
