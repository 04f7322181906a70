; LangRef Aliases and Linkage Types, weak: @a names this definition, while @g may be replaced. Linked with a strong g
; that returns 2, the source gives 1 and the target 2.
; expect: unsupported
define weak i32 @g() {
  ret i32 1
}
@a = alias i32 (), ptr @g

define i32 @src() {
  %v = call i32 @a()
  ret i32 %v
}

define i32 @tgt() {
  %v = call i32 @g()
  ret i32 %v
}
