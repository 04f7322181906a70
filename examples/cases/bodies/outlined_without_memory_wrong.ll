; Wrong. The new callee breaks its `memory(none)`.
; expect: refuted
define internal void @h(ptr %p) memory(none) {
  store i32 1, ptr %p
  ret void
}

define void @src(ptr %p) {
  store i32 1, ptr %p
  ret void
}

define void @tgt(ptr %p) {
  call void @h(ptr %p)
  ret void
}
