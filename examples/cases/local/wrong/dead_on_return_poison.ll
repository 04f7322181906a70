; Poison as a `dead_on_return` argument kills nothing.
; expect: refuted

define i8 @src(ptr %p) {
  call void @look(ptr dead_on_return poison)
  %x = load i8, ptr %p
  ret i8 %x
}

define i8 @tgt(ptr %p) {
  call void @look(ptr dead_on_return %p)
  %x = load i8, ptr %p
  ret i8 %x
}

declare void @look(ptr) nofree nosync memory(argmem: read)
