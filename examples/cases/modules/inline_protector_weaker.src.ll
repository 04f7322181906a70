; The caller's protector must become the stronger one.
; expect: unsupported
; reason: loses

define internal i8 @h(ptr %p) sspreq {
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @f(ptr %p) ssp {
  %r = call i8 @h(ptr %p)
  ret i8 %r
}
