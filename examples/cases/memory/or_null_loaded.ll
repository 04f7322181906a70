; A `dereferenceable_or_null` pointer may be null, so a load of it cannot be invented.
; expect: refuted

define void @src(ptr dereferenceable_or_null(1) %p) {
  ret void
}

define void @tgt(ptr dereferenceable_or_null(1) %p) {
  %v = load i8, ptr %p
  ret void
}
