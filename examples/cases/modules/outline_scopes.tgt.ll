define internal i32 @n(ptr %q) {
  %v = load i32, ptr %q, !noalias !2
  ret i32 %v
}

define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !2
  %r = call i32 @n(ptr %q)
  ret i32 %r
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
