; The callee may write through the second argument alone.
; expect: unknown
; reason: initializes

declare void @fill(ptr, ptr)

define void @src(ptr %p) {
  call void @fill(ptr %p, ptr initializes((0, 1)) %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @fill(ptr initializes((0, 1)) %p, ptr initializes((0, 1)) %p)
  ret void
}
