; LangRef Parameter Attributes, writeonly, and LangRef Function Attributes, memory(write): reading %q before writing it
; gives poison. The source only reads back its own store through the writeonly %p, which is allowed.
; expect: refuted
define i32 @src(ptr noalias writeonly %p, ptr %q) {
  store i32 1, ptr %p
  %d = load i32, ptr %p
  %v = load i32, ptr %q
  ret i32 %v
}

define i32 @tgt(ptr noalias writeonly %p, ptr writeonly %q) {
  store i32 1, ptr %p
  %d = load i32, ptr %p
  %v = load i32, ptr %q
  ret i32 %v
}
