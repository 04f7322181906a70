; Only the source has a store to %p, which need not run. It must not hide that the target writes %q, with another
; `!tbaa` type, differently where the two pointers are equal.
; expect: refuted

define i8 @src(ptr noundef %p, ptr noundef %q, i1 noundef %c, i8 noundef %n) {
entry:
  %same = icmp eq ptr %p, %q
  %v = select i1 %same, i8 1, i8 1
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %done = icmp eq i8 %i, %n
  br i1 %done, label %exit, label %body
body:
  store i8 %v, ptr %q, !tbaa !2
  br i1 %c, label %then, label %latch
then:
  store i8 1, ptr %p, !tbaa !1
  br label %latch
latch:
  %next = add i8 %i, 1
  br label %head
exit:
  %r = load i8, ptr %q, !tbaa !2
  store i8 0, ptr %p
  ret i8 %r
}

define i8 @tgt(ptr noundef %p, ptr noundef %q, i1 noundef %c, i8 noundef %n) {
entry:
  %same = icmp eq ptr %p, %q
  %v = select i1 %same, i8 2, i8 1
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %done = icmp eq i8 %i, %n
  br i1 %done, label %exit, label %body
body:
  store i8 %v, ptr %q, !tbaa !2
  br i1 %c, label %then, label %latch
then:
  br label %latch
latch:
  %next = add i8 %i, 1
  br label %head
exit:
  %r = load i8, ptr %q, !tbaa !2
  store i8 0, ptr %p
  ret i8 %r
}

!0 = !{!"root"}
!1 = !{!3, !3, i64 0}
!2 = !{!4, !4, i64 0}
!3 = !{!"one", !0, i64 0}
!4 = !{!"other", !0, i64 0}
