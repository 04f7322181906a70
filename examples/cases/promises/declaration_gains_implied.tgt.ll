declare void @g() willreturn mustprogress

define void @f() {
  call void @g()
  ret void
}
