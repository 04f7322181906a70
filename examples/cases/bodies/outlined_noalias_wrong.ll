; Wrong. The two pointers may be equal.
; expect: refuted
define internal i32 @h(ptr noalias %p, ptr noalias %q) {
  store i32 1, ptr %p
  %r = load i32, ptr %q
  ret i32 %r
}

define i32 @src(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %r = load i32, ptr %q
  ret i32 %r
}

define i32 @tgt(ptr %p, ptr %q) {
  %r = call i32 @h(ptr %p, ptr %q)
  ret i32 %r
}
