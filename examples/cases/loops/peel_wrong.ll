; The loop repeats the trip that was peeled.
; expect: refuted

declare void @use(i64)

define void @src(i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %wide = sext i32 %i to i64
  call void @use(i64 %wide)
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt(i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %first, label %exit
first:
  %zero = sext i32 0 to i64
  call void @use(i64 %zero)
  %one = add nsw i32 0, 1
  %second = icmp slt i32 %one, %n
  br i1 %second, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %first ], [ %i.next, %loop ]
  %wide = sext i32 %i to i64
  call void @use(i64 %wide)
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
