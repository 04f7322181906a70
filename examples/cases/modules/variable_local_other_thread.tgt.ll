declare void @wait() nocallback

define i32 @f(i32 noundef %x) norecurse {
  call void @wait()
  ret i32 %x
}
