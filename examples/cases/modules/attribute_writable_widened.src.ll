; The load shows that eight bytes can be read, not that they can be written.
; expect: unknown
; reason: threads

define i64 @f(ptr noalias writable dereferenceable(4) %p) {
  %v = load i64, ptr %p
  ret i64 %v
}
