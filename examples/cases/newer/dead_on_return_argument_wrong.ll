; Byte 4 is past the bytes that the call leaves dead.
; expect: refuted
declare void @end(ptr)
define i8 @src(ptr %p) {
  call void @end(ptr dead_on_return(4) %p)
  %q = getelementptr i8, ptr %p, i64 4
  %v = load i8, ptr %q
  ret i8 %v
}
define i8 @tgt(ptr %p) {
  call void @end(ptr dead_on_return(4) %p)
  %q = getelementptr i8, ptr %p, i64 4
  %v = load i8, ptr %q
  ret i8 0
}
