; Wrong. Without the declaration, both stores are in one scope.
; expect: refuted
!0 = distinct !{!0}
!1 = distinct !{!1,!0}
!2 = !{!1}
define void @src(ptr %p, i1 %c) {
e:
  store i8 1, ptr %p, !alias.scope !2
  br i1 %c, label %a, label %b
a:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  br label %b
b:
  store i8 2, ptr %p
  ret void
}

define void @tgt(ptr %p, i1 %c) {
e:
  store i8 1, ptr %p, !alias.scope !2
  br i1 %c, label %a, label %b
a:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  br label %b
b:
  store i8 2, ptr %p, !noalias !2
  ret void
}
