define internal i32 @h(i1 %c) {
  br i1 %c, label %y, label %n
y:
  %r = call i32 @k()
  ret i32 5
n:
  ret i32 0
}
define internal i32 @k() norecurse {
  %r = call i32 @h(i1 false)
  ret i32 %r
}
define i32 @f() {
  %r = call i32 @h(i1 true)
  ret i32 %r
}
