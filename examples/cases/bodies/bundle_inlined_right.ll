; Right. The callee never deoptimises.
; expect: unknown
define i32 @h(i32 %x) {
  ret i32 %x
}

define i32 @src(i32 %x) {
  %r = call i32 @h(i32 %x) [ "deopt"(i32 0) ]
  ret i32 %r
}

define i32 @tgt(i32 %x) {
  ret i32 %x
}
