; Poison is not refined by a parameter that must not be captured.
; expect: unknown

@g = global ptr null

define void @src(ptr captures(none) %p, ptr %q, i1 %c) {
  store ptr poison, ptr @g
  ret void
}

define void @tgt(ptr captures(none) %p, ptr %q, i1 %c) {
  %s = select i1 %c, ptr %p, ptr %q
  store ptr %s, ptr @g
  ret void
}
