@g = global i32 0

define void @h() memory(none) {
  ret void
}

define void @f() {
  store i32 1, ptr @g
  call void @h() memory(none) [ "deopt"() ]
  ret void
}
