; LangRef Parameter Attributes, allocalign: the result must be null or have that alignment, which an arbitrary %p does
; not.
; expect: refuted
define ptr @src(ptr %p, i64 %a) {
  ret ptr %p
}

define ptr @tgt(ptr %p, i64 allocalign %a) {
  ret ptr %p
}
