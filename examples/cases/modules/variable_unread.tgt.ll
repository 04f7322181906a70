declare void @other(ptr)

define void @f(i64 noundef %i, i32 %x) {
  call void @other(ptr null)
  ret void
}
