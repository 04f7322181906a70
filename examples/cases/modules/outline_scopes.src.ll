; Both sides say that the two accesses are apart.
; expect: proved

define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !2
  %r = load i32, ptr %q, !noalias !2
  ret i32 %r
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
