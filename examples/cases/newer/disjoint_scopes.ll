; A flag on the domain may make its scopes disjoint, so this is not refuted.
; expect: unknown
define i8 @src(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !3
  store i8 2, ptr %q, !alias.scope !4
  %v = load i8, ptr %p, !alias.scope !3
  ret i8 %v
}
define i8 @tgt(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !3
  store i8 2, ptr %q, !alias.scope !4
  %v = load i8, ptr %p, !alias.scope !3
  ret i8 1
}
!0 = distinct !{!0, i1 true, !"domain"}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
