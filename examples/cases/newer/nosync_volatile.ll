; A volatile access does not synchronise.
; expect: proved
; flags: --llvm 23
define void @src(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}
define void @tgt(ptr %p) nosync {
  store volatile i8 0, ptr %p
  ret void
}
