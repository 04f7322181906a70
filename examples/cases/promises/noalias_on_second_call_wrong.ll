; Wrong. The second call is given the very pointer.
; expect: unknown
define void @src(ptr %p, ptr %q) {
entry:
  store i32 1, ptr %p, !alias.scope !11
  call void @use(ptr %q), !noalias !11
  call void @use(ptr %p)
  %w = load i32, ptr %p, !alias.scope !11
  call void @ui(i32 %w)
  ret void
}

define void @tgt(ptr %p, ptr %q) {
entry:
  store i32 1, ptr %p, !alias.scope !11
  call void @use(ptr %q), !noalias !11
  call void @use(ptr %p), !noalias !11
  %w = load i32, ptr %p, !alias.scope !11
  call void @ui(i32 %w)
  ret void
}

declare void @use(ptr)
declare void @ui(i32)
!9 = distinct !{!9}
!10 = distinct !{!10, !9}
!11 = !{!10}
