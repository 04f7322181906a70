; LangRef Parameter Attributes, dead_on_return: any memory written through the pointer becomes poison, also below it.
; opt-22 -passes=dse makes this rewrite.
; expect: proved

define void @f(ptr dead_on_return %p) {
  %q = getelementptr i8, ptr %p, i64 -4
  store i32 1, ptr %q
  ret void
}
