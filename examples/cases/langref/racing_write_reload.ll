; LangRef Memory Model for Concurrent Operations: two racing writes are not undefined behaviour, but a read that may see
; both is undef. The source returns 1, the target undef.
; expect: unknown
define i32 @src(ptr %p) {
  store i32 1, ptr %p
  ret i32 1
}

define i32 @tgt(ptr %p) {
  store i32 1, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}
