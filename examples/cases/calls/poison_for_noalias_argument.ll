; A callee that goes through its first argument is undefined in the source.
; expect: unknown
; flags: --no-shortcuts

define void @src(ptr %p) {
  call void @two(ptr noalias poison, ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @two(ptr noalias %p, ptr %p)
  ret void
}

declare void @two(ptr, ptr)
