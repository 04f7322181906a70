declare void @k()

define i32 @h(i32 %x) {
  call void @k()
  ret i32 %x
}

define i32 @f(i32 %x) {
  ret i32 %x
}
