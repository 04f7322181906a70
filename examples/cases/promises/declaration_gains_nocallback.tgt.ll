declare void @g() nocallback

define void @f() {
  call void @g()
  ret void
}
