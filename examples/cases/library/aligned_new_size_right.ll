; LLVM knows the size of what this allocates.
; expect: unknown
; reason: taken for an unknown function

declare ptr @_ZnwmSt11align_val_t(i64, i64)

define ptr @src() {
  %r = call ptr @_ZnwmSt11align_val_t(i64 16, i64 16)
  ret ptr %r
}

define ptr @tgt() {
  %r = call dereferenceable(16) ptr @_ZnwmSt11align_val_t(i64 16, i64 16)
  ret ptr %r
}
