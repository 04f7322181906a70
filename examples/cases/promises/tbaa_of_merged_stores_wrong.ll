; Wrong. The merged store has the type of only one of the two.
; expect: unknown
define void @src(ptr %p, i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  store i32 0, ptr %p, !tbaa !6
  ret void
b:
  store i32 0, ptr %p, !tbaa !8
  ret void
}

define void @tgt(ptr %p, i1 %c) {
entry:
  store i32 0, ptr %p, !tbaa !6
  ret void
}

!4 = !{!"root"}
!5 = !{!"int", !4, i64 0}
!6 = !{!5, !5, i64 0}
!7 = !{!"float", !4, i64 0}
!8 = !{!7, !7, i64 0}
