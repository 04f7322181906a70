; Right. `allocsize` holds of any function that has it.
; expect: proved
declare ptr @malloc(i64) allocsize(0)
define ptr @src() "no-builtins" {
  %p = call ptr @malloc(i64 8)
  ret ptr %p
}

define ptr @tgt() "no-builtins" {
  %p = call dereferenceable_or_null(8) ptr @malloc(i64 8)
  ret ptr %p
}
