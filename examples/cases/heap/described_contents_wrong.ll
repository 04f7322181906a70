; Wrong. Nothing says that the new block is uninitialised.
; expect: unknown
declare ptr @mk(i64) allockind("alloc") allocsize(0) "alloc-family"="x"
define i8 @src() {
  %p = call ptr @mk(i64 1)
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @tgt() {
  %p = call ptr @mk(i64 1)
  %v = load i8, ptr %p
  ret i8 42
}
