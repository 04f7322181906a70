define internal void @part() {
  call void asm sideeffect "pause", ""()
  ret void
}

define void @f() {
  call void @part()
  ret void
}
