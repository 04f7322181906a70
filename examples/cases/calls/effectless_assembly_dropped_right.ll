; `opt -passes=dce` does this.
; expect: unknown
; reason: `sideeffect` assembly

define void @src() {
  call void asm sideeffect "nop", ""() memory(none) nounwind willreturn
  ret void
}

define void @tgt() {
  ret void
}
