@last = internal global i32 0

declare void @emit()

define i32 @f(i32 %x) norecurse {
  call void @emit()
  ret i32 %x
}
