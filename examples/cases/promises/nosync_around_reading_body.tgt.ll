declare void @use(ptr) memory(argmem: readwrite)

define void @f(ptr %p) nosync {
  call void @helper(ptr %p)
  ret void
}

define internal void @helper(ptr %p) memory(none) nosync {
  call void @use(ptr %p)
  ret void
}
