; The elements of a vector are packed, whatever their own alignment.
; expect: proved

target datalayout = "f16:32"

define ptr @src(ptr %p) {
  %r = getelementptr <2 x half>, ptr %p, i64 0, i64 1
  ret ptr %r
}

define ptr @tgt(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 2
  ret ptr %r
}
