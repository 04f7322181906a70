; If the call unwinds, the caller sees the store.
; expect: refuted

define void @src(ptr %p) {
  store i8 3, ptr %p
  call void @may_throw()
  ret void
}

define void @tgt(ptr %p) {
  call void @may_throw()
  store i8 3, ptr %p
  ret void
}

declare void @may_throw() willreturn memory(none)
