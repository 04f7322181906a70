; Byte 3 is among the bytes that the call leaves dead.
; expect: proved
declare void @end(ptr)
define i8 @src(ptr %p) {
  call void @end(ptr dead_on_return(4) %p)
  %q = getelementptr i8, ptr %p, i64 3
  %v = load i8, ptr %q
  ret i8 %v
}
define i8 @tgt(ptr %p) {
  call void @end(ptr dead_on_return(4) %p)
  %q = getelementptr i8, ptr %p, i64 3
  %v = load i8, ptr %q
  ret i8 0
}
