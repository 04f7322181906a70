; Two scalar types in the format with sizes keep a store apart from a load.
; expect: proved
define i8 @src(ptr %p, ptr %q) {
  %before = load i8, ptr %p, !tbaa !3
  store i8 1, ptr %q, !tbaa !5
  %after = load i8, ptr %p, !tbaa !3
  ret i8 %after
}

define i8 @tgt(ptr %p, ptr %q) {
  %before = load i8, ptr %p, !tbaa !3
  store i8 1, ptr %q, !tbaa !5
  ret i8 %before
}

!0 = !{!"root"}
!2 = !{!0, i64 1, !"one"}
!3 = !{!2, !2, i64 0, i64 1}
!4 = !{!0, i64 1, !"other"}
!5 = !{!4, !4, i64 0, i64 1}
