; Wrong. The first callee keeps the pointer, and the second may write through it.
; expect: unknown
declare void @h()
declare void @k(ptr)
define void @src(ptr %p) {
  call void @k(ptr readonly %p)
  call void @h()
  ret void
}

define void @tgt(ptr readonly %p) {
  call void @k(ptr readonly %p)
  call void @h()
  ret void
}
