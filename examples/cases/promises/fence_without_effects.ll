; A function with a fence is not `memory(none)`.
; expect: unknown

define void @src() {
  fence seq_cst
  ret void
}

define void @tgt() memory(none) {
  fence seq_cst
  ret void
}
