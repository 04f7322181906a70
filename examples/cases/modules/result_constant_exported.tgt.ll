declare void @work()

define i32 @status() {
  call void @work()
  ret i32 poison
}

define i32 @f() {
  %s = call i32 @status()
  ret i32 8
}
