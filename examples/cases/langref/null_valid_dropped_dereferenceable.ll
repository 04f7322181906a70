; LangRef Parameter Attributes, dereferenceable: without null_pointer_is_valid it implies nonnull, so a null %p is
; defined only in the source.
; expect: refuted
define i1 @src(ptr dereferenceable(4) %p) null_pointer_is_valid {
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i1 @tgt(ptr dereferenceable(4) %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}
