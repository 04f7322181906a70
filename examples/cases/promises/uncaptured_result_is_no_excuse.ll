; Wrong. Returning the pointer makes it useless, but is not undefined.
; expect: refuted
define ptr @src(ptr %p, ptr captures(none) %q) {
  store i8 1, ptr %p
  ret ptr %q
}

define ptr @tgt(ptr %p, ptr captures(none) %q) {
  store i8 2, ptr %p
  ret ptr %q
}
