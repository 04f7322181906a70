; The caller will free the result with the wrong function.
; expect: unknown

define ptr @src() {
  %a = call ptr @_Znwm(i64 4) builtin
  ret ptr %a
}

define ptr @tgt() {
  %a = call ptr @_Znam(i64 4) builtin
  ret ptr %a
}

declare ptr @_Znwm(i64) nobuiltin
declare ptr @_Znam(i64) nobuiltin
