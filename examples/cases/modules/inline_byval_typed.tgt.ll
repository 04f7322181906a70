define i32 @g(ptr byval(i32) align 4 %p) memory(argmem: read) {
  %v = load i32, ptr %p, align 4, !tbaa !3
  ret i32 %v
}

define i32 @f(ptr noundef %p) {
  store float 1.0, ptr %p, align 4, !tbaa !4
  %v = load i32, ptr %p, align 4, !tbaa !3
  ret i32 %v
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
