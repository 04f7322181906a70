; LangRef Parameter Attributes, noalias: the target passes one pointer for both parameters. After opt-22 -O2 the source
; returns 2 and the target 1.
; expect: refuted
define i32 @g(ptr noalias %a, ptr noalias %b) noinline {
  store i32 1, ptr %a
  store i32 2, ptr %b
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @src() {
  %x = alloca i32
  %y = alloca i32
  call i32 @g(ptr %x, ptr %y)
  ret i32 2
}
define i32 @tgt() {
  %x = alloca i32
  %y = alloca i32
  call i32 @g(ptr %x, ptr %y)
  %r = call i32 @g(ptr %x, ptr %x)
  ret i32 %r
}
