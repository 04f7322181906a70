; The callee may keep the pointer and write through it.
; expect: refuted

define void @src(ptr %p) {
  call void @g(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @g(ptr captures(address, read_provenance) %p)
  ret void
}

declare void @g(ptr)
