; LangRef Parameter Attributes, writable: with byref it stores the bytes back on entry, but a byref pointer may be read
; only.
; expect: refuted
define i32 @src(ptr byref(i32) %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr writable byref(i32) %p) {
  %v = load i32, ptr %p
  ret i32 %v
}
