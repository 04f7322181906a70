; `allocsize` speaks for the body, which does not keep to it.
; expect: unknown

@pool = global [2 x i8] zeroinitializer

define ptr @take(i64 %n) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="pool" {
  ret ptr @pool
}

define ptr @src() {
  %p = call ptr @take(i64 8)
  ret ptr %p
}

define ptr @tgt() {
  %p = call dereferenceable_or_null(8) ptr @take(i64 8)
  ret ptr %p
}
