; LangRef Function Attributes, willreturn: the target calls itself for ever, which is undefined. The source returns.
; expect: unknown
define i32 @src(i32 %x) speculatable nounwind willreturn memory(none) {
  ret i32 %x
}

define i32 @tgt(i32 %x) speculatable nounwind willreturn memory(none) {
  %r = call i32 @tgt(i32 %x)
  ret i32 %x
}
