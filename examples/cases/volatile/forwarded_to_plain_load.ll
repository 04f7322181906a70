; LLVM gives a plain load the value of an earlier volatile one. The LangRef neither allows nor forbids that.
; expect: unknown
; reason: volatile

@g = global i32 0

define i32 @src() {
  %a = load volatile i32, ptr @g
  %b = load i32, ptr @g
  ret i32 %b
}

define i32 @tgt() {
  %a = load volatile i32, ptr @g
  ret i32 %a
}
