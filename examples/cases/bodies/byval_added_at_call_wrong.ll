; The callee does not expect its argument to be passed in this way.
; expect: unknown
define i8 @helper(ptr %p) {
  ret i8 1
}

define i8 @src(ptr dereferenceable(2) align 2 %p) {
  %r = call i8 @helper(ptr %p)
  ret i8 %r
}

define i8 @tgt(ptr dereferenceable(2) align 2 %p) {
  %r = call i8 @helper(ptr byval(i16) %p)
  ret i8 %r
}
