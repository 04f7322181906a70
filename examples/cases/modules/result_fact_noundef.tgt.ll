define internal noundef i32 @g(i1 noundef %c) {
  %r = select i1 %c, i32 1, i32 100
  ret i32 %r
}

define i32 @f(i1 noundef %c) {
  %r = call i32 @g(i1 %c)
  %bad = icmp eq i32 %r, 100
  %out = zext i1 %bad to i32
  ret i32 %out
}
