declare void @e()
declare void @tidy()
declare i32 @__CxxFrameHandler3(...)

define void @g() {
  call void @e()
  ret void
}

define void @f() personality ptr @__CxxFrameHandler3 {
  call void @e()
  ret void
}
