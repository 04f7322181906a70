declare void @wait() nocallback nosync

define i32 @f(i32 noundef %x) norecurse {
  call void @wait()
  ret i32 %x
}
