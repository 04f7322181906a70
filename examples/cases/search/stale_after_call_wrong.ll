; From the tenth trip on, the target uses what it read before the call. The callee must write it.
; expect: refuted

define i32 @src(ptr noundef %state, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %before = load i32, ptr %state
  call void @refill(ptr %state)
  %after = load i32, ptr %state
  %is.late = icmp ugt i32 %i, 8
  %level = select i1 %is.late, i32 %after, i32 %after
  %next = add i32 %i, 1
  %done = icmp uge i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %level
}

define i32 @tgt(ptr noundef %state, i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %before = load i32, ptr %state
  call void @refill(ptr %state)
  %after = load i32, ptr %state
  %is.late = icmp ugt i32 %i, 8
  %level = select i1 %is.late, i32 %before, i32 %after
  %next = add i32 %i, 1
  %done = icmp uge i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %level
}

declare void @refill(ptr)
