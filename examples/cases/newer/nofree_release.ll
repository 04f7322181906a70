; Another thread may free after the release, which counts as freeing.
; expect: unknown
; reason: no-concurrent-free
; flags: --llvm 23
define void @src(ptr %p) {
  store atomic i8 0, ptr %p release, align 1
  ret void
}
define void @tgt(ptr %p) nofree {
  store atomic i8 0, ptr %p release, align 1
  ret void
}
