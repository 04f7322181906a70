; The local is gone once its function returns.
; expect: refuted

define ptr @src() {
  %a = alloca i32
  ret ptr %a
}

define dereferenceable(4) ptr @tgt() {
  %a = alloca i32
  ret ptr %a
}
