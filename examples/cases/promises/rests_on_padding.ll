; The target leaves out the padding of a copy.
; expect: unknown
; reason: tbaa.struct

define void @src(ptr noalias %p, ptr noalias %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 12, i1 false), !tbaa.struct !0
  ret void
}

define void @tgt(ptr noalias %p, ptr noalias %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  %to = getelementptr i8, ptr %p, i64 8
  %from = getelementptr i8, ptr %q, i64 8
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 4, i1 false)
  ret void
}

!0 = !{i64 0, i64 4, !1, i64 8, i64 4, !1}
!1 = !{!2, !2, i64 0}
!2 = !{!"int", !3, i64 0}
!3 = !{!"root"}
