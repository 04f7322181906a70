; The callee may access the integer.
; expect: unknown

define void @src(ptr %p) {
  store i32 1, ptr %p, !tbaa !3
  call void @g(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  store i32 1, ptr %p, !tbaa !3
  call void @g(ptr %p), !tbaa !4
  ret void
}

declare void @g(ptr)
!0 = !{!"r"}
!1 = !{!"i", !0, i64 0}
!2 = !{!"f", !0, i64 0}
!3 = !{!1,!1,i64 0}
!4 = !{!2,!2,i64 0}
