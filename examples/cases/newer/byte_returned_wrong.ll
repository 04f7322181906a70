; So can the caller.
; expect: refuted
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
define b64 @src() {
  %a = call ptr @malloc(i64 1)
  store i8 1, ptr %a
  %r = bitcast ptr %a to b64
  ret b64 %r
}
define b64 @tgt() {
  %a = call ptr @malloc(i64 1)
  store i8 2, ptr %a
  %r = bitcast ptr %a to b64
  ret b64 %r
}
