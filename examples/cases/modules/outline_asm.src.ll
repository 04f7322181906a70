; This assembly names nothing of the frame.
; expect: proved

define void @f() {
  call void asm sideeffect "pause", ""()
  ret void
}
