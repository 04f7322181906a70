; Byte 3 is among the 4 bytes that are dead after the return.
; expect: proved
define void @src(ptr dead_on_return(4) %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 3
  store i8 1, ptr %q, align 1
  ret void
}

define void @tgt(ptr dead_on_return(4) %p) {
  ret void
}
