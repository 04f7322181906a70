; The load is no longer checked, although the callee stays.
; expect: unsupported
; reason: loses

define i8 @h(ptr %p) sanitize_address {
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @f(ptr %p) {
  %r = call i8 @h(ptr %p)
  ret i8 %r
}
