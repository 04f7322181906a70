; The source need not be undefined.
; expect: unknown
define dereferenceable(2) ptr @src(ptr %p, ptr captures(address) %q) {
  ret ptr %q
}

define dereferenceable(2) ptr @tgt(ptr %p, ptr captures(address) %q) {
  ret ptr %p
}
