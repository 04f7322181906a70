; The count may be odd, and then the target steps over it.
; expect: refuted

declare void @use(i64)

define void @src(i64 noundef %n) {
entry:
  %end = and i64 %n, -1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  call void @use(i64 %i)
  %i.next = add i64 %i, 1
  %more = icmp ne i64 %i.next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt(i64 noundef %n) {
entry:
  %end = and i64 %n, -1
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  call void @use(i64 %i)
  %odd = add i64 %i, 1
  call void @use(i64 %odd)
  %i.next = add i64 %i, 2
  %more = icmp ne i64 %i.next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
