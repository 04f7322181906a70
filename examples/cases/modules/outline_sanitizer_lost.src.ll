; The load is no longer checked.
; expect: unsupported
; reason: loses

define i8 @f(ptr %p) sanitize_address {
  %r = load i8, ptr %p
  ret i8 %r
}
