; Wrong. The callee may read through the stored pointer.
; expect: unknown
declare void @h()
@G = global ptr null
define void @src(ptr %p) {
  store ptr %p, ptr @G
  call void @h()
  store i8 0, ptr %p
  ret void
}

define void @tgt(ptr initializes((0,1)) %p) {
  store ptr %p, ptr @G
  call void @h()
  store i8 0, ptr %p
  ret void
}
