; Poison is not refined by a parameter that must not be captured.
; expect: unknown

@g = global ptr null

define void @src(ptr captures(none) %p, i1 noundef %c) {
  %s = select i1 %c, ptr %p, ptr poison
  store ptr %s, ptr @g
  ret void
}

define void @tgt(ptr captures(none) %p, i1 noundef %c) {
  store ptr %p, ptr @g
  ret void
}
