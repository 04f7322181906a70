define void @f(ptr noundef %p, i32 %x) {
  call void @f.part(ptr %p, i32 %x)
  ret void
}

define internal void @f.part(ptr noundef captures(none) %p, i32 %x) nounwind memory(argmem: write) {
  store i32 %x, ptr %p
  ret void
}
