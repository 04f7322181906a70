; Stores of zero become a `memset`, and a load that their types keep off them still misses it.
; expect: proved
; wrong: i64 12, i1 => i64 13, i1
; wrong: i64 12, i1 => i64 11, i1
; wrong: i8 0, => i8 1,
; wrong in src: , !tbaa !4\n  %p8 => \n  %p8
define i16 @src(ptr %p, ptr %q) {
  store ptr null, ptr %p, !tbaa !4
  %p8 = getelementptr inbounds i8, ptr %p, i64 8
  store i32 0, ptr %p8, !tbaa !3
  %v = load i16, ptr %q, !tbaa !6
  ret i16 %v
}

define i16 @tgt(ptr %p, ptr %q) {
  %v = load i16, ptr %q, !tbaa !6
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 12, i1 false)
  ret i16 %v
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"long", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!"short", !0, i64 0}
!6 = !{!5, !5, i64 0}
