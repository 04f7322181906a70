; The result differs, whatever `!tbaa.struct` means.
; expect: refuted

define i32 @src(i32 %x, ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 12, i1 false), !tbaa.struct !0
  %r = add i32 %x, 1
  ret i32 %r
}

define i32 @tgt(i32 %x, ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 12, i1 false), !tbaa.struct !0
  %r = add i32 %x, 2
  ret i32 %r
}

!0 = !{i64 0, i64 4, !1, i64 8, i64 4, !1}
!1 = !{!2, !2, i64 0}
!2 = !{!"int", !3, i64 0}
!3 = !{!"root"}
