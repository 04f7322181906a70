; Right. The callee can free nothing of the caller's caller.
; expect: proved
declare void @fill(ptr captures(none)) nounwind willreturn memory(argmem: write)

define void @src() {
  %a = alloca i64
  call void @fill(ptr %a)
  ret void
}

define void @tgt() nofree {
  %a = alloca i64
  call void @fill(ptr %a)
  ret void
}
