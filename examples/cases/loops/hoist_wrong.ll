; The stores are of the same type, so they may change the hoisted value.
; expect: refuted

!0 = !{!"root"}
!1 = !{!"key", !0, i64 0}
!2 = !{!"element", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

define void @src(ptr noundef %p, ptr noundef %k, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %x = load i32, ptr %k, !tbaa !3
  %y = add i32 %x, 1
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %y, ptr %at, !tbaa !3
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt(ptr noundef %p, ptr noundef %k, i64 noundef %n) {
entry:
  %x = load i32, ptr %k, !tbaa !3
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %y = add i32 %x, 1
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %y, ptr %at, !tbaa !3
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
