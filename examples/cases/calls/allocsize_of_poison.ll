; A size that is poison may be any.
; expect: unknown
; flags: --no-shortcuts

define ptr @src() {
  %p = call nonnull ptr @new(i64 poison)
  ret ptr %p
}

define ptr @tgt() {
  %p = call nonnull ptr @new(i64 4)
  ret ptr %p
}

declare ptr @new(i64) allocsize(0) willreturn
