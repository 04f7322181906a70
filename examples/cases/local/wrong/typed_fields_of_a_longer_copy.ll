; A `!tbaa.struct` on a short copy says nothing of the bytes that a longer one reaches.
; expect: unknown

define void @src(ptr noalias %p, ptr noalias %q) {
  %r = getelementptr inbounds i8, ptr %q, i64 4
  store i32 1, ptr %r, !tbaa !3
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false), !tbaa.struct !5
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  ret void
}

define void @tgt(ptr noalias %p, ptr noalias %q) {
  %r = getelementptr inbounds i8, ptr %q, i64 4
  store i32 1, ptr %r, !tbaa !3
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false), !tbaa.struct !5
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{i64 0, i64 4, !4, i64 4, i64 4, !4}
