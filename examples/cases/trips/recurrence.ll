; The last lane of a vector is the value of the trip before.
; expect: proved
; wrong: <i32 3, i32 4, => <i32 2, i32 4,
; wrong: %wx, i32 3 => %wx, i32 2
; wrong: i32 poison, i32 0> => i32 0, i32 poison>

define void @src(ptr noalias noundef %d, ptr noundef %s, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %old = phi i32 [ 0, %start ], [ %x, %loop ]
  %p = getelementptr inbounds i32, ptr %s, i64 %i
  %x = load i32, ptr %p, align 4
  %y = sub i32 %x, %old
  %q = getelementptr inbounds i32, ptr %d, i64 %i
  store i32 %y, ptr %q, align 4
  %next = add nuw nsw i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}

define void @tgt(ptr noalias noundef %d, ptr noundef %s, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  %few = icmp ult i64 %n, 4
  %whole = and i64 %n, -4
  br i1 %few, label %rest, label %wide
wide:
  %j = phi i64 [ 0, %start ], [ %j.next, %wide ]
  %prior = phi <4 x i32> [ <i32 poison, i32 poison, i32 poison, i32 0>, %start ], [ %wx, %wide ]
  %wp = getelementptr inbounds i32, ptr %s, i64 %j
  %wx = load <4 x i32>, ptr %wp, align 4
  %olds = shufflevector <4 x i32> %prior, <4 x i32> %wx, <4 x i32> <i32 3, i32 4, i32 5, i32 6>
  %wy = sub <4 x i32> %wx, %olds
  %wq = getelementptr inbounds i32, ptr %d, i64 %j
  store <4 x i32> %wy, ptr %wq, align 4
  %j.next = add nuw i64 %j, 4
  %j.end = icmp eq i64 %j.next, %whole
  br i1 %j.end, label %middle, label %wide
middle:
  %latest = extractelement <4 x i32> %wx, i32 3
  %all = icmp eq i64 %whole, %n
  br i1 %all, label %done, label %rest
rest:
  %from = phi i64 [ 0, %start ], [ %whole, %middle ]
  %first = phi i32 [ 0, %start ], [ %latest, %middle ]
  br label %loop
loop:
  %i = phi i64 [ %from, %rest ], [ %next, %loop ]
  %old = phi i32 [ %first, %rest ], [ %x, %loop ]
  %p = getelementptr inbounds i32, ptr %s, i64 %i
  %x = load i32, ptr %p, align 4
  %y = sub i32 %x, %old
  %q = getelementptr inbounds i32, ptr %d, i64 %i
  store i32 %y, ptr %q, align 4
  %next = add nuw nsw i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}
