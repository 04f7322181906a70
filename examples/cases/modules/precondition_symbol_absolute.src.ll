; An absolute symbol may be null.
; expect: unsupported

@g = external global i8, !absolute_symbol !0

define internal i1 @h(ptr %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i1 @f() {
  %r = call i1 @h(ptr @g)
  ret i1 %r
}

!0 = !{i64 0, i64 256}
