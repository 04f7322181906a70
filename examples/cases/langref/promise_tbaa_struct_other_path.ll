; LangRef 'tbaa' Metadata: the store turns from int to float, so a caller's int load may miss it. A !tbaa.struct on
; another path switches the whole check off.
; expect: unknown
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @src(ptr %p, ptr %a, ptr %b, i1 %c) {
  br i1 %c, label %t, label %e
t:
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 4, i1 false), !tbaa.struct !6
  ret void
e:
  store i32 1, ptr %p, !tbaa !3
  ret void
}

define void @tgt(ptr %p, ptr %a, ptr %b, i1 %c) {
  br i1 %c, label %t, label %e
t:
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 4, i1 false), !tbaa.struct !6
  ret void
e:
  store i32 1, ptr %p, !tbaa !4
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!1, !1, i64 0, i64 1}
!6 = !{i64 0, i64 4, !3}
