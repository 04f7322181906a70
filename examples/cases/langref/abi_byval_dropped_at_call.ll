; LangRef Parameter Attributes: ABI attributes must be on both the declaration and the call site, and cannot be safely
; dropped.
; expect: refuted
declare void @g(ptr byval(i32))

define void @src(ptr %p) {
  call void @g(ptr byval(i32) %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @g(ptr %p)
  ret void
}
