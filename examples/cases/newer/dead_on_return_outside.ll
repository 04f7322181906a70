; Byte 4 is past the 4 dead bytes, so the caller sees the store.
; expect: refuted
define void @src(ptr dead_on_return(4) %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 4
  store i8 1, ptr %q, align 1
  ret void
}

define void @tgt(ptr dead_on_return(4) %p) {
  ret void
}
