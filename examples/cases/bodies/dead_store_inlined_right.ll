; Right. What the callee stores is dead when it returns.
; expect: proved
define i32 @h(ptr dead_on_return %p) {
  store i32 1, ptr %p
  ret i32 0
}

define i32 @src(ptr %p) {
  %r = call i32 @h(ptr %p)
  ret i32 %r
}

define i32 @tgt(ptr %p) {
  ret i32 0
}
