; Wrong. Two blocks need not hold the same bytes.
; expect: unknown
declare ptr @mk(i64) allockind("alloc") allocsize(0) "alloc-family"="x"
define ptr @w() {
  %p = call ptr @mk(i64 1)
  ret ptr %p
}

define i8 @src() {
  %p = call ptr @w()
  %q = call ptr @w()
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  ret i8 %a
}

define i8 @tgt() {
  %p = call ptr @w()
  %q = call ptr @w()
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  ret i8 %b
}
