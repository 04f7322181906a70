; With noalias they may not.
; expect: proved

define void @src(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}

define void @tgt(ptr noalias %p, ptr %q) {
  store i32 2, ptr %q
  store i32 1, ptr %p
  ret void
}
