; The callee cannot free %p itself, but it may have another thread do so.
; expect: refuted
; shows: --assume no-concurrent-free

declare void @signal()

define void @src(ptr %p) memory(argmem: read, inaccessiblemem: readwrite) {
  %v = load i8, ptr %p
  call void @signal()
  ret void
}

define void @tgt(ptr %p) memory(argmem: read, inaccessiblemem: readwrite) {
  call void @signal()
  %v = load i8, ptr %p
  ret void
}
