; The old scope is another after its second declaration. The new one is not.
; expect: refuted

define void @src(ptr noundef %p, ptr noundef %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i32 1, ptr %p, align 4, !alias.scope !0
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i32 2, ptr %q, align 4, !noalias !0
  ret void
}

define void @tgt(ptr noundef %p, ptr noundef %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i32 1, ptr %p, align 4, !alias.scope !3
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i32 2, ptr %q, align 4, !noalias !3
  ret void
}

declare void @llvm.experimental.noalias.scope.decl(metadata)

!0 = !{!1}
!1 = distinct !{!1, !2, !"old"}
!2 = distinct !{!2, !"old domain"}
!3 = !{!1, !4}
!4 = distinct !{!4, !5, !"new"}
!5 = distinct !{!5, !"new domain"}
