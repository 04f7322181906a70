; New alias scopes must hold even if no run returns.
; expect: refuted

define void @src(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, align 4
  store i32 2, ptr %q, align 4
  call void @stop()
  unreachable
}

define void @tgt(ptr noundef %p, ptr noundef %q) {
  store i32 1, ptr %p, align 4, !alias.scope !0
  store i32 2, ptr %q, align 4, !noalias !0
  call void @stop()
  unreachable
}

declare void @stop()

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
