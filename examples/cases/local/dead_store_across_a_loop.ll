; A store on one path is dead across a join and a loop that do not read it.
; expect: proved
; wrong in src: store i32 1, ptr %p, !tbaa !3 => store i32 1, ptr %p
; wrong in src: store i32 1, ptr %p, => store i32 1, ptr %r,
define void @src(i1 %c, ptr %p, ptr %q, ptr %r) {
entry:
  br i1 %c, label %then, label %loop
then:
  store i32 1, ptr %p, !tbaa !3
  store i64 1, ptr %q, !tbaa !4
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ 0, %then ], [ %next, %loop ]
  %at = getelementptr i64, ptr %q, i64 %i
  %v = load i64, ptr %at, !tbaa !4
  %next = add i64 %i, 1
  store i64 %next, ptr %at, !tbaa !4
  %more = icmp ne i64 %v, 0
  br i1 %more, label %loop, label %done
done:
  store i32 2, ptr %p, !tbaa !3
  ret void
}

define void @tgt(i1 %c, ptr %p, ptr %q, ptr %r) {
entry:
  br i1 %c, label %then, label %loop
then:
  store i64 1, ptr %q, !tbaa !4
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ 0, %then ], [ %next, %loop ]
  %at = getelementptr i64, ptr %q, i64 %i
  %v = load i64, ptr %at, !tbaa !4
  %next = add i64 %i, 1
  store i64 %next, ptr %at, !tbaa !4
  %more = icmp ne i64 %v, 0
  br i1 %more, label %loop, label %done
done:
  store i32 2, ptr %p, !tbaa !3
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"long", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
