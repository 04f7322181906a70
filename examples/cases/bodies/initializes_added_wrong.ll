; Wrong. The callee writes only four bytes.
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
  call void @h(ptr initializes((0,8)) %a)
  ret void
}
