; A pointer that is kept in a local is captured by no one.
; expect: proved

@kept = global ptr null
declare void @look(ptr readonly captures(none))

define void @f(ptr %p, ptr %q) {
  call void @look(ptr %p)
  store ptr %q, ptr @kept
  %r = load ptr, ptr @kept
  store i8 0, ptr %r
  ret void
}
