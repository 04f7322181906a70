; LangRef Parameter Attributes, captures: @g may return its argument, through which the target then loads without
; provenance.
; expect: refuted
declare ptr @g(ptr captures(ret: address, provenance))

define i32 @src(ptr %p) {
  %q = call ptr @g(ptr %p)
  %v = load i32, ptr %q
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  %q = call ptr @g(ptr captures(ret: address) %p)
  %v = load i32, ptr %q
  ret i32 %v
}
