; The other store comes last, so it may overwrite the value that is carried.
; expect: refuted

define void @src(ptr noundef %count, ptr noundef %p, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %old = load i32, ptr %count
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %new = add i32 %old, 3
  store i32 %new, ptr %count
  store i32 %old, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt(ptr noundef %count, ptr noundef %p, i64 noundef %n) {
entry:
  %first = load i32, ptr %count
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %old = phi i32 [ %first, %entry ], [ %new, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %new = add i32 %old, 3
  store i32 %new, ptr %count
  store i32 %old, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
