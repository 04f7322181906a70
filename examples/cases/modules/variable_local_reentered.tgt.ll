declare void @emit(i32)

define i32 @f(i32 noundef %x) {
  call void @emit(i32 0)
  ret i32 %x
}
