; Wrong. The caller may give 64 to a sized `delete`.
; expect: unknown
; reason: another size or alignment
declare ptr @_Znwm(i64)

define ptr @src() {
  %p = call ptr @_Znwm(i64 64)
  ret ptr %p
}

define ptr @tgt() {
  %p = call ptr @_Znwm(i64 128)
  ret ptr %p
}
