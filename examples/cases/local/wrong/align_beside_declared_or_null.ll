; A declared `dereferenceable_or_null` forbids the poison that a new `align` makes of a result.
; expect: refuted

define void @src() {
  %p = call ptr @f()
  ret void
}

define void @tgt() {
  %p = call align 8 ptr @f()
  ret void
}

declare dereferenceable_or_null(4) ptr @f()
