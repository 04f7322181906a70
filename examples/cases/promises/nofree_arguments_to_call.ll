; A callee that writes only its arguments' memory can free only those.
; expect: proved

declare void @use(ptr)

define void @src(ptr %p) {
  call void @use(ptr nofree %p) memory(argmem: readwrite)
  ret void
}

define void @tgt(ptr %p) {
  call void @use(ptr nofree %p) memory(argmem: readwrite) nofree
  ret void
}
