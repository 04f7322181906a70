; Right. The callee breaks its `memory(none)`, so the source is undefined.
; expect: proved
define void @h(ptr %p) memory(none) nounwind willreturn {
  store i32 1, ptr %p
  ret void
}

define void @src(ptr %p) {
  call void @h(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  ret void
}
