; Right. The scopes of a call go to the accesses that replace it.
; expect: unknown
define void @h(ptr %p) {
  store i32 1, ptr %p
  ret void
}

define i32 @src(ptr %a, ptr %b) {
  call void @h(ptr %a), !noalias !2
  %v = load i32, ptr %b, !alias.scope !2
  ret i32 %v
}

define i32 @tgt(ptr %a, ptr %b) {
  store i32 1, ptr %a, !noalias !2
  %v = load i32, ptr %b, !alias.scope !2
  ret i32 %v
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
