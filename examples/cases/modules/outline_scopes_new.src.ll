; Only the target says that the two accesses are apart.
; expect: unknown

define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %r = load i32, ptr %q
  ret i32 %r
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
