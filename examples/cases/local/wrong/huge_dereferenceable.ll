; A size of minus one does not fit into a global, although the end of those bytes wraps into it.
; expect: refuted

define void @src() {
  %q = getelementptr i8, ptr @g, i64 4
  call void @f(ptr %q)
  ret void
}

define void @tgt() {
  %q = getelementptr i8, ptr @g, i64 4
  call void @f(ptr dereferenceable(18446744073709551615) %q)
  ret void
}

@g = global i64 0
declare void @f(ptr)
