; `dereferenceable_or_null` forbids the poison that `nonnull` makes of a failed allocation.
; expect: refuted

define ptr @src() {
  %p = call nonnull ptr @new(i64 4)
  ret ptr %p
}

define ptr @tgt() {
  %p = call nonnull dereferenceable_or_null(4) ptr @new(i64 4)
  ret ptr %p
}

declare ptr @new(i64) allocsize(0)
