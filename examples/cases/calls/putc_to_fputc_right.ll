; Right. C makes the two equivalent.
; expect: proved
declare i32 @putc(i32,ptr)
declare i32 @fputc(i32,ptr)
define i32 @src(i32 %c, ptr %f) {
  %r = call i32 @putc(i32 %c, ptr %f)
  ret i32 %r
}

define i32 @tgt(i32 %c, ptr %f) {
  %r = call i32 @fputc(i32 %c, ptr %f)
  ret i32 %r
}
