; A callee that goes through the argument is undefined in the source.
; expect: unknown
; flags: --no-shortcuts

define void @src() {
  %a = alloca i8
  call void @see(ptr captures(none) %a)
  tail call void @see(ptr poison)
  ret void
}

define void @tgt() {
  %a = alloca i8
  call void @see(ptr captures(none) %a)
  tail call void @see(ptr %a)
  ret void
}

declare void @see(ptr)
