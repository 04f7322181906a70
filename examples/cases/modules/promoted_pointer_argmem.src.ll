; The pointer is now an argument, through which the helper may only read.
; expect: refuted

define internal void @h(ptr %pp) memory(readwrite, argmem: read) {
  %p = load ptr, ptr %pp
  store i32 1, ptr %p
  ret void
}

define void @f(ptr %pp) {
  call void @h(ptr %pp)
  ret void
}
