; The address of a local is not null, but the local is gone once the function has returned.
; expect: proved
; wrong in src: define nonnull ptr @tgt => define dereferenceable(2) ptr @tgt
define ptr @src() {
  %slot = alloca i32
  ret ptr %slot
}

define nonnull ptr @tgt() {
  %slot = alloca i32
  ret ptr %slot
}
