; `dereferenceable_or_null` forbids the poison that a new `nonnull` makes of a result.
; expect: refuted

define void @src() {
  %p = call dereferenceable_or_null(4) ptr @f()
  ret void
}

define void @tgt() {
  %p = call nonnull dereferenceable_or_null(4) ptr @f()
  ret void
}

declare ptr @f()
