@kept = global ptr null
declare void @look(ptr readonly captures(none))

define void @f(ptr readonly captures(none) %p, ptr captures(address, read_provenance) %q) {
  call void @look(ptr %p)
  store ptr %q, ptr @kept
  %r = load ptr, ptr @kept
  store i8 0, ptr %r
  ret void
}
