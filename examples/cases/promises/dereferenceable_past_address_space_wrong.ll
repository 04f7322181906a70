; Wrong. The count does not wrap.
; expect: refuted
target datalayout = "p:32:32"

define void @src(ptr dereferenceable(1) %p) {
  ret void
}

define void @tgt(ptr dereferenceable(4294967297) %p) {
  ret void
}
