; The call says that the helper only reads through its arguments.
; expect: refuted

define internal void @h(ptr %pp) {
  %p = load ptr, ptr %pp
  store i32 1, ptr %p
  ret void
}

define void @f(ptr %pp) {
  call void @h(ptr %pp) memory(readwrite, argmem: read)
  ret void
}
