; LangRef Function Attributes, memory: errnomem is the errno variable only, and the function reads @g.
; expect: refuted
@g = global i64 0

define i64 @src() {
  %v = load i64, ptr @g
  ret i64 %v
}

define i64 @tgt() memory(errnomem: read) {
  %v = load i64, ptr @g
  ret i64 %v
}
