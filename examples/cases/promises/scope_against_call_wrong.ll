; Wrong. The callee may write what is loaded.
; expect: unknown
!0 = distinct !{!0}
!1 = distinct !{!1,!0}
!2 = !{!1}
declare void @h(ptr)

define i8 @src(ptr %p) {
  call void @h(ptr %p), !alias.scope !2
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @tgt(ptr %p) {
  call void @h(ptr %p), !alias.scope !2
  %v = load i8, ptr %p, !noalias !2
  ret i8 %v
}
