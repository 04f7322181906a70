; The call leaves no poison behind a pointer that is itself poison.
; expect: refuted

define void @src(ptr %p) {
  call void @look(ptr dead_on_return poison)
  ret void
}

define void @tgt(ptr %p) {
  call void @look(ptr dead_on_return %p)
  ret void
}

declare void @look(ptr readonly)
