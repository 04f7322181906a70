; On trip 12 the target reads before it writes, which matters only if the second pointer is one element before the first.
; expect: refuted

define i32 @src(ptr noundef %to, ptr noundef %from) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %out = getelementptr inbounds i32, ptr %to, i64 %i
  %in = getelementptr inbounds i32, ptr %from, i64 %next
  %early = load i32, ptr %in
  store i32 7, ptr %out
  %late = load i32, ptr %in
  %done = icmp eq i64 %next, 12
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %late
}

define i32 @tgt(ptr noundef %to, ptr noundef %from) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %out = getelementptr inbounds i32, ptr %to, i64 %i
  %in = getelementptr inbounds i32, ptr %from, i64 %next
  %early = load i32, ptr %in
  store i32 7, ptr %out
  %late = load i32, ptr %in
  %done = icmp eq i64 %next, 12
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %early
}
