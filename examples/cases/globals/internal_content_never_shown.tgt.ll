@g = internal global i8 0

define void @set() {
  store i8 2, ptr @g
  ret void
}

define i1 @is_clear() {
  %v = load i8, ptr @g
  %r = icmp eq i8 %v, 0
  ret i1 %r
}
