; The callee may access what was just stored.
; expect: unknown

define void @src(ptr %p) {
  store i32 1, ptr %p, !alias.scope !2
  call void @g(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  store i32 1, ptr %p, !alias.scope !2
  call void @g(ptr %p), !noalias !2
  ret void
}

declare void @g(ptr)
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
