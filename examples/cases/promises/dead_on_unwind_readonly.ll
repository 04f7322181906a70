; Only what is written through the pointer is dead.
; expect: proved

declare void @use(ptr)

define void @src(ptr %p) {
  call void @use(ptr readonly %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @use(ptr dead_on_unwind readonly %p)
  ret void
}
