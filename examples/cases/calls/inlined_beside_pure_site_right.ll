; The inlined call of `@h` has its like in the body, and not in the call that writes nothing.
; expect: proved

declare void @h(i32)

define internal void @wrapper() {
  call void @h(i32 1)
  ret void
}

define void @src() {
  call void @h(i32 0) memory(none)
  call void @wrapper()
  ret void
}

define void @tgt() {
  call void @h(i32 0) memory(none)
  call void @h(i32 1)
  ret void
}
