; A copy's `!tbaa.struct` may contradict the type of a store to the same local.
; expect: unknown

define i32 @src(i32 %x) {
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a, !tbaa !3
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 4, i1 false)
  %y = load i32, ptr %b
  ret i32 %y
}

define i32 @tgt(i32 %x) {
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a, !tbaa !3
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 4, i1 false), !tbaa.struct !5
  %y = load i32, ptr %b
  ret i32 %y
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{i64 0, i64 4, !4}
