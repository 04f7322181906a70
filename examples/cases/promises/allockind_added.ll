; The function is no allocator.
; expect: unsupported

define ptr @src(i64 %n) {
  ret ptr @G
}

define ptr @tgt(i64 %n) allockind("alloc,zeroed") "alloc-family"="x" {
  ret ptr @G
}

@G = global i32 0
