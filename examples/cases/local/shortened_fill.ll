; A `memset` may leave out what is overwritten, and a load whose type keeps it off those bytes cannot tell.
; expect: proved
; wrong: %p, i64 8 => %p, i64 9
; wrong: i64 24, => i64 23,
define i32 @src(ptr %p, ptr %q, i64 %x) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 32, i1 false)
  store i64 %x, ptr %p, !tbaa !4
  %v = load i32, ptr %q, !tbaa !3
  ret i32 %v
}

define i32 @tgt(ptr %p, ptr %q, i64 %x) {
  %rest = getelementptr inbounds i8, ptr %p, i64 8
  call void @llvm.memset.p0.i64(ptr %rest, i8 0, i64 24, i1 false)
  store i64 %x, ptr %p
  %v = load i32, ptr %q, !tbaa !3
  ret i32 %v
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"long", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
