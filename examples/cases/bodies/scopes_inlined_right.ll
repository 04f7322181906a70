; Right. The inliner gives the callee's alias scopes new names.
; expect: unknown
declare void @llvm.experimental.noalias.scope.decl(metadata)
define void @h(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %v = load i32, ptr %q, !noalias !2
  store i32 %v, ptr %p, !alias.scope !2
  ret void
}

define void @src(ptr %a, ptr %b) {
  call void @h(ptr %a, ptr %b)
  ret void
}

define void @tgt(ptr %a, ptr %b) {
  call void @llvm.experimental.noalias.scope.decl(metadata !4)
  %v = load i32, ptr %b, !noalias !4
  store i32 %v, ptr %a, !alias.scope !4
  ret void
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
!5 = distinct !{!5}
!3 = distinct !{!3, !5}
!4 = !{!3}
