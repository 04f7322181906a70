; Right, since the call is promised not to touch that scope, so it must not be refuted.
; expect: unknown

define i32 @src(ptr %p) {
  store i32 1, ptr %p, !alias.scope !2
  call void @f(), !noalias !2
  %v = load i32, ptr %p, !alias.scope !2
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  store i32 1, ptr %p, !alias.scope !2
  call void @f(), !noalias !2
  ret i32 1
}

declare void @f()
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
