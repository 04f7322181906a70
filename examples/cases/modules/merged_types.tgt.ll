define i32 @a(ptr %p) {
  %v = load i32, ptr %p, !tbaa !13
  ret i32 %v
}

define i32 @b(ptr %p) {
  %v = load i32, ptr %p, !tbaa !13
  ret i32 %v
}

define i32 @f(ptr %p) {
  store float 1.0, ptr %p, !tbaa !4
  %r = call i32 @b(ptr %p)
  ret i32 %r
}

!0 = distinct !{!0}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!10 = distinct !{!10}
!11 = !{!"int", !10, i64 0}
!13 = !{!11, !11, i64 0}
