; LangRef 'tbaa' Metadata: the fourth operand says the memory is constant, but the function writes *%p. The source says
; so only in a dead load of another pointer.
; expect: refuted
declare void @g(ptr)

define i32 @src(ptr %c, ptr %p) {
  %d = load i32, ptr %c, !tbaa !5
  store i32 1, ptr %p, !tbaa !3
  call void @g(ptr %p)
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}

define i32 @tgt(ptr %c, ptr %p) {
  %d = load i32, ptr %c, !tbaa !5
  store i32 1, ptr %p, !tbaa !3
  call void @g(ptr %p)
  %v = load i32, ptr %p, !tbaa !5
  ret i32 %v
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!1, !1, i64 0, i64 1}
