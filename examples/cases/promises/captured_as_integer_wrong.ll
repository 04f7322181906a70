; Wrong. The pointer's bytes are returned.
; expect: unknown

define i64 @src(ptr %p) {
  %a = alloca ptr
  store ptr %p, ptr %a
  %r = load i64, ptr %a
  ret i64 %r
}

define i64 @tgt(ptr captures(none) %p) {
  %a = alloca ptr
  store ptr %p, ptr %a
  %r = load i64, ptr %a
  ret i64 %r
}
