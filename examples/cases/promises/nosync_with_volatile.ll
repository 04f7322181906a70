; A volatile access counts as synchronisation, so the function may not become `nosync`.
; expect: unknown

define void @src(ptr %p) {
  store volatile i32 0, ptr %p
  ret void
}

define void @tgt(ptr %p) nosync {
  store volatile i32 0, ptr %p
  ret void
}
