; A volatile access needs no allocation, but nothing says that it may use one that is dead.
; expect: unknown
; reason: that is dead

declare void @free(ptr)

define void @src(ptr %p) {
  %v = load volatile i8, ptr %p
  call void @free(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @free(ptr %p)
  %v = load volatile i8, ptr %p
  ret void
}
