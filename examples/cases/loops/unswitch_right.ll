; One loop becomes two, chosen by a condition that does not change.
; expect: proved

declare void @use(i64)

define void @src(i1 noundef %c, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br i1 %c, label %then, label %latch
then:
  call void @use(i64 %i)
  br label %latch
latch:
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt(i1 noundef %c, i64 noundef %n) {
entry:
  br i1 %c, label %loop.us, label %loop
loop.us:
  %i.us = phi i64 [ 0, %entry ], [ %i.next.us, %loop.us ]
  call void @use(i64 %i.us)
  %i.next.us = add i64 %i.us, 1
  %more.us = icmp ult i64 %i.next.us, %n
  br i1 %more.us, label %loop.us, label %exit
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
