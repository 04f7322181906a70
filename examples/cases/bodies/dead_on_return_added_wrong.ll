; Wrong. The caller's caller may read what was stored.
; expect: refuted
define void @h(ptr %p) {
  store i32 1, ptr %p
  ret void
}

define void @src(ptr %a) {
  call void @h(ptr %a)
  ret void
}

define void @tgt(ptr %a) {
  call void @h(ptr dead_on_return %a)
  ret void
}
