define i32 @f(ptr noundef %p, ptr noundef %slot) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i32 1, ptr %p, !alias.scope !0
  %q = load ptr, ptr %slot, !noalias !0
  %v = load i32, ptr %q, !noalias !0
  ret i32 %v
}
!0 = !{!1}
!1 = distinct !{!1, !2, !"swap: %p"}
!2 = distinct !{!2, !"swap"}
