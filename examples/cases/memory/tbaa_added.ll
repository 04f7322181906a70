; The tags promise what the source did not.
; expect: refuted
; reason: tbaa

define void @src(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store float 0.0, ptr %q
  ret void
}

define void @tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  store float 0.0, ptr %q, !tbaa !4
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
