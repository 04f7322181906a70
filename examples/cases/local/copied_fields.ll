; The fields of a `!tbaa.struct` give their types to the stores that it becomes.
; expect: proved
; wrong: !tbaa !3 => !tbaa !4
; wrong in src: , !tbaa.struct !5 => , !tbaa.struct !{}
define void @src(ptr %q, i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %q, ptr %a, i64 4, i1 false), !tbaa.struct !5
  ret void
}

define void @tgt(ptr %q, i32 %x) {
  store i32 %x, ptr %q, !tbaa !3
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"long", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{i64 0, i64 4, !3}
