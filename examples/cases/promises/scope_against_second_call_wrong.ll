; Wrong. The second callee may write what is loaded.
; expect: unknown
declare void @g(ptr)
declare void @h(ptr)
define i8 @src(ptr %p, ptr %q) {
  call void @g(ptr %q), !alias.scope !3
  call void @h(ptr %p), !alias.scope !4
  %v = load i8, ptr %p, !noalias !3
  ret i8 %v
}

define i8 @tgt(ptr %p, ptr %q) {
  call void @g(ptr %q), !alias.scope !3
  call void @h(ptr %p), !alias.scope !4
  %v = load i8, ptr %p, !noalias !5
  ret i8 %v
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!4 = !{!2}
!5 = !{!1, !2}
