declare void @emit(i32)

define i32 @f(i32 noundef %x) norecurse {
  call void @emit(i32 0)
  ret i32 %x
}
