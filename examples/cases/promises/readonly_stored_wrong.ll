; Wrong. The callee may write through the stored pointer.
; expect: unknown
declare void @h()
@G = global ptr null
define void @src(ptr %p) {
  store ptr %p, ptr @G
  call void @h()
  ret void
}

define void @tgt(ptr readonly %p) {
  store ptr %p, ptr @G
  call void @h()
  ret void
}
