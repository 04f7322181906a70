; The source replaces the pointer that its callee must not keep. The target leaves it to the caller.
; expect: unknown

@s = global ptr null

define void @keep(ptr captures(address) %p) {
  store ptr %p, ptr @s
  ret void
}

define void @src(ptr %p) {
  call void @keep(ptr %p)
  store ptr %p, ptr @s
  ret void
}

define void @tgt(ptr %p) {
  call void @keep(ptr %p)
  ret void
}
