; It reads the old block.
; expect: unknown
; reason: attributes that `realloc`

declare ptr @realloc(ptr, i64)

define ptr @src(ptr %x) {
  %r = call ptr @realloc(ptr %x, i64 8)
  ret ptr %r
}

define ptr @tgt(ptr %x) {
  %r = call ptr @realloc(ptr writeonly %x, i64 8)
  ret ptr %r
}
