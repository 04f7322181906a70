; LangRef Function Attributes, memory: memory(none) does not make a function deterministic. If @g returns freeze poison,
; the source gives 0 and the target anything.
; expect: refuted
declare noundef i8 @g() memory(none) nounwind willreturn

define i8 @src() {
  %a = call i8 @g()
  %r = sub i8 %a, %a
  ret i8 %r
}

define i8 @tgt() {
  %a = call i8 @g()
  %b = call i8 @g()
  %r = sub i8 %a, %b
  ret i8 %r
}
