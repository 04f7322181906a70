; LLVM takes a `mustprogress` function that writes nothing to return, so this must not be refuted.
; expect: unknown

define void @src() {
  call void @p()
  ret void
}

define void @tgt() {
  ret void
}

declare void @p() memory(none) nounwind mustprogress
