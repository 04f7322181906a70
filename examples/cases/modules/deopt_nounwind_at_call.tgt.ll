declare void @h() nounwind

define void @f() {
  call void @h() nounwind [ "deopt"() ]
  ret void
}
