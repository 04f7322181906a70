define internal void @h(ptr %p) memory(readwrite, argmem: readwrite) {
  store i32 1, ptr %p
  ret void
}

define void @f(ptr %pp) {
  %p = load ptr, ptr %pp
  call void @h(ptr %p)
  ret void
}
