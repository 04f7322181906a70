; The target forwards a `float` over a copy of `int`s.
; expect: unknown
; reason: tbaa.struct

define float @src(ptr %p, ptr %q, ptr %f) {
  store float 1.0, ptr %f, !tbaa !4
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 12, i1 false), !tbaa.struct !0
  %v = load float, ptr %f, !tbaa !4
  ret float %v
}

define float @tgt(ptr %p, ptr %q, ptr %f) {
  store float 1.0, ptr %f, !tbaa !4
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 12, i1 false), !tbaa.struct !0
  %v = load float, ptr %f, !tbaa !4
  ret float 1.0
}

!0 = !{i64 0, i64 4, !1, i64 8, i64 4, !1}
!1 = !{!2, !2, i64 0}
!2 = !{!"int", !3, i64 0}
!3 = !{!"root"}
!4 = !{!5, !5, i64 0}
!5 = !{!"float", !3, i64 0}
