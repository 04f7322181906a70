; The loop is unrolled twice, after one trip if the count is odd.
; expect: proved
; wrong: [ 1, %odd ] => [ 0, %odd ]
; wrong: eq i64 %n, 1 => eq i64 %n, 0
; wrong: %i, 2 => %i, 3
; wrong: add i32 %x2, 1 => add i32 %x1, 1

define void @src(ptr noundef %d, ptr noundef %s, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %s, i64 %i
  %x = load i32, ptr %p, align 4
  %y = add i32 %x, 1
  %q = getelementptr inbounds i32, ptr %d, i64 %i
  store i32 %y, ptr %q, align 4
  %next = add nuw nsw i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}

define void @tgt(ptr noundef %d, ptr noundef %s, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  %is.odd = trunc i64 %n to i1
  br i1 %is.odd, label %odd, label %even
odd:
  %p0 = getelementptr inbounds i32, ptr %s, i64 0
  %x0 = load i32, ptr %p0, align 4
  %y0 = add i32 %x0, 1
  %q0 = getelementptr inbounds i32, ptr %d, i64 0
  store i32 %y0, ptr %q0, align 4
  br label %even
even:
  %from = phi i64 [ 0, %start ], [ 1, %odd ]
  %once = icmp eq i64 %n, 1
  br i1 %once, label %done, label %loop
loop:
  %i = phi i64 [ %from, %even ], [ %next, %loop ]
  %p1 = getelementptr inbounds i32, ptr %s, i64 %i
  %x1 = load i32, ptr %p1, align 4
  %y1 = add i32 %x1, 1
  %q1 = getelementptr inbounds i32, ptr %d, i64 %i
  store i32 %y1, ptr %q1, align 4
  %j = add nuw nsw i64 %i, 1
  %p2 = getelementptr inbounds i32, ptr %s, i64 %j
  %x2 = load i32, ptr %p2, align 4
  %y2 = add i32 %x2, 1
  %q2 = getelementptr inbounds i32, ptr %d, i64 %j
  store i32 %y2, ptr %q2, align 4
  %next = add nuw nsw i64 %i, 2
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}
