; A callee may return anything for a `returned` argument that is poison, but not for one that refines it.
; expect: refuted

define ptr @src(ptr %p) {
  %r = call ptr @id(ptr returned poison)
  ret ptr %r
}

define ptr @tgt(ptr %p) {
  %r = call ptr @id(ptr returned %p)
  ret ptr %r
}

declare ptr @id(ptr)
