; The callee may keep the pointer, so the second store adds nothing.
; expect: proved

@s = global ptr null

define void @keep(ptr %p) {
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
