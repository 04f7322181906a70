; A volatile load may access state that is not the argument's memory.
; expect: unknown

define void @src(ptr %p) {
  %x = load volatile i32, ptr %p
  ret void
}

define void @tgt(ptr %p) memory(argmem: read) {
  %x = load volatile i32, ptr %p
  ret void
}
