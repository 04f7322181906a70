; LangRef Parameter Attributes, captures: @g may keep %p for @h to write through, which read_provenance makes undefined.
; expect: refuted
declare void @g(ptr)
declare void @h()

define void @f(ptr %p) {
  call void @g(ptr %p)
  call void @h()
  ret void
}
