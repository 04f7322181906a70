; A check at run time keeps the arrays apart, and makes the new alias scopes true.
; expect: proved
; wrong: and i1 %below, %above => and i1 %below, false
; wrong: i32, ptr %d, i64 %n => i16, ptr %d, i64 %n
; wrong: or i1 %few, %clash => or i1 %few, false
; wrong: %y = add i32 %x, 1 => %y = add i32 %x, 1\n  store i32 %x, ptr %p, align 4
; wrong: align 4\n  %y = add i32 %x, 1\n  %q = getelementptr inbounds i32, ptr %d, i64 %i\n  store i32 %y, ptr %q, align 4 => align 4, !alias.scope !0\n  %y = add i32 %x, 1\n  %q = getelementptr inbounds i32, ptr %d, i64 %i\n  store i32 %y, ptr %q, align 4, !noalias !0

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
  %few = icmp ult i64 %n, 4
  %d.end = getelementptr i32, ptr %d, i64 %n
  %s.end = getelementptr i32, ptr %s, i64 %n
  %below = icmp ult ptr %d, %s.end
  %above = icmp ult ptr %s, %d.end
  %clash = and i1 %below, %above
  %skip = or i1 %few, %clash
  %whole = and i64 %n, -4
  br i1 %skip, label %rest, label %wide
wide:
  %j = phi i64 [ 0, %start ], [ %j.next, %wide ]
  %wp = getelementptr inbounds i32, ptr %s, i64 %j
  %wx = load <4 x i32>, ptr %wp, align 4, !alias.scope !0
  %wy = add <4 x i32> %wx, splat (i32 1)
  %wq = getelementptr inbounds i32, ptr %d, i64 %j
  store <4 x i32> %wy, ptr %wq, align 4, !noalias !0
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

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
