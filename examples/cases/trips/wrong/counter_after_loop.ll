; Where the target leaves its first loop, the source still stands at its header, with a counter that has moved on.
; expect: refuted

define void @src(i64 noundef %n, i1 noundef %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @see(i64 %i)
  %next = add i64 %i, 1
  br label %loop
}

define void @tgt(i64 noundef %n, i1 noundef %c) {
entry:
  br i1 %c, label %loop, label %again
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %end = icmp eq i64 %i, %n
  br i1 %end, label %again, label %body
body:
  call void @see(i64 %i)
  %next = add i64 %i, 1
  br label %loop
again:
  call void @see(i64 0)
  br label %rest
rest:
  %j = phi i64 [ 1, %again ], [ %j.next, %rest ]
  call void @see(i64 %j)
  %j.next = add i64 %j, 1
  br label %rest
}

declare void @see(i64)
