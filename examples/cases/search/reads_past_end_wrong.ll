; From 20 elements on, the target reads one more than the source, and does nothing with it.
; expect: refuted

define i32 @src(ptr noundef %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %word = load i32, ptr %at
  %more = xor i32 %total, %word
  %next = add i64 %i, 1
  %is.late = icmp uge i64 %i, 19
  %ahead = select i1 %is.late, i64 %i, i64 %i
  %soon = getelementptr i32, ptr %p, i64 %ahead
  %unused = load i32, ptr %soon
  %done = icmp uge i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

define i32 @tgt(ptr noundef %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %word = load i32, ptr %at
  %more = xor i32 %total, %word
  %next = add i64 %i, 1
  %is.late = icmp uge i64 %i, 19
  %ahead = select i1 %is.late, i64 %next, i64 %i
  %soon = getelementptr i32, ptr %p, i64 %ahead
  %unused = load i32, ptr %soon
  %done = icmp uge i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}
