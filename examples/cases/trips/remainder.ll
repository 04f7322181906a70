; A vector loop and its scalar remainder resume one loop.
; expect: proved
; wrong: [ %whole, %middle ] => [ %j, %middle ]
; wrong: ult i64 %n, 4 => ult i64 %n, 3
; wrong: %n, -4 => %n, -2
; wrong: %wp, align 4 => %wp, align 16
; wrong: add <4 x i32> => add nsw <4 x i32>
; wrong in both: ptr noalias => ptr
; wrong: br i1 %all, => br i1 true,

define void @src(ptr noalias noundef %d, ptr noundef %s, i64 noundef %n) {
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
  %wp = getelementptr inbounds i32, ptr %s, i64 %j
  %wx = load <4 x i32>, ptr %wp, align 4
  %wy = add <4 x i32> %wx, splat (i32 1)
  %wq = getelementptr inbounds i32, ptr %d, i64 %j
  store <4 x i32> %wy, ptr %wq, align 4
  %j.next = add nuw i64 %j, 4
  %j.end = icmp eq i64 %j.next, %whole
  br i1 %j.end, label %middle, label %wide
middle:
  %all = icmp eq i64 %whole, %n
  br i1 %all, label %done, label %rest
rest:
  %from = phi i64 [ 0, %start ], [ %whole, %middle ]
  br label %loop
loop:
  %i = phi i64 [ %from, %rest ], [ %next, %loop ]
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
