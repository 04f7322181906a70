@count = internal global i32 0, align 4
declare void @wait() nocallback

define void @set(i32 noundef %x) {
  store i32 %x, ptr @count, align 4
  ret void
}

define i32 @f() {
  %v = load i32, ptr @count, align 4
  call void @wait()
  ret i32 %v
}
