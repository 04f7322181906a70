; LangRef Parameter Attributes, dead_on_return: what the second call writes becomes poison, and the target returns it.
; The source makes the promise of the first call only.
; expect: refuted
declare void @g(ptr)

define i32 @src(ptr %p) {
  call void @g(ptr dead_on_return %p)
  store i32 1, ptr %p
  call void @g(ptr %p)
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  call void @g(ptr dead_on_return %p)
  store i32 1, ptr %p
  call void @g(ptr dead_on_return %p)
  %v = load i32, ptr %p
  ret i32 %v
}
