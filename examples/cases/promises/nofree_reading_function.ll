; Freeing counts as a write.
; expect: proved

declare void @use(ptr)

define void @src(ptr %p) memory(read) {
  call void @use(ptr %p)
  ret void
}

define void @tgt(ptr %p) memory(read) nofree {
  call void @use(ptr %p)
  ret void
}
