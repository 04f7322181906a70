declare void @g() mustprogress

define void @f() {
  call void @g()
  ret void
}
