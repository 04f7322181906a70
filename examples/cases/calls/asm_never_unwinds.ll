; Inline assembly unwinds only if it says `unwind`.
; expect: proved

define void @src() {
  call void asm sideeffect "nop", ""()
  ret void
}

define void @tgt() {
  call void asm sideeffect "nop", ""() nounwind
  ret void
}
