; Without `noalias`, the loop may read the place that it no longer writes.
; expect: refuted

define void @src(ptr noundef %s, ptr noundef %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %old = load i32, ptr %s
  %new = add i32 %old, %x
  store i32 %new, ptr %s
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt(ptr noundef %s, ptr noundef %p, i64 noundef %n) {
entry:
  %first = load i32, ptr %s
  br label %loop
loop:
  %old = phi i32 [ %first, %entry ], [ %new, %loop ]
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %new = add i32 %old, %x
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  store i32 %new, ptr %s
  ret void
}
