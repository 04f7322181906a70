; Right. The callee ignores its further arguments.
; expect: unknown
declare void @llvm.va_start.p0(ptr)
define i32 @h(i32 %x, ...) {
  ret i32 %x
}

define i32 @src(i32 %x) {
  %r = call i32 (i32, ...) @h(i32 %x, i32 1)
  ret i32 %r
}

define i32 @tgt(i32 %x) {
  ret i32 %x
}
