; The callee could free %p only through another pointer, if that counts.
; expect: unknown
; reason: no way to do here

declare void @use(ptr captures(none))

define void @src(ptr readonly %p) {
  call void @use(ptr %p)
  ret void
}

define void @tgt(ptr readonly nofree %p) {
  call void @use(ptr %p)
  ret void
}
