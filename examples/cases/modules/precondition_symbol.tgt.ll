@g = external global i8

define internal i1 @h(ptr %p) {
  ret i1 false
}

define i1 @f() {
  %r = call i1 @h(ptr @g)
  ret i1 %r
}
