define internal i32 @unused() {
  unreachable
}

define void @f() {
  ret void
}
