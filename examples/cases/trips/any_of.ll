; Whether any lane has hit. A later hit would hide poison in the source, so the elements must be defined.
; expect: proved
; wrong in both: , !noundef !0 => , !annotation !1
; wrong: or <4 x i1> => xor <4 x i1>
; wrong: %sure, i32 7 => %sure, i32 6

define i32 @src(ptr noundef %s, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %found = phi i32 [ 0, %start ], [ %more, %loop ]
  %p = getelementptr inbounds i32, ptr %s, i64 %i
  %x = load i32, ptr %p, align 4, !noundef !0
  %hit = icmp slt i32 %x, 0
  %more = select i1 %hit, i32 7, i32 %found
  %next = add nuw nsw i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  %r = phi i32 [ 0, %entry ], [ %more, %loop ]
  ret i32 %r
}

define i32 @tgt(ptr noundef %s, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  %few = icmp ult i64 %n, 4
  %whole = and i64 %n, -4
  br i1 %few, label %rest, label %wide
wide:
  %j = phi i64 [ 0, %start ], [ %j.next, %wide ]
  %lanes = phi <4 x i1> [ zeroinitializer, %start ], [ %lanes.next, %wide ]
  %wp = getelementptr inbounds i32, ptr %s, i64 %j
  %wx = load <4 x i32>, ptr %wp, align 4, !noundef !0
  %hits = icmp slt <4 x i32> %wx, zeroinitializer
  %lanes.next = or <4 x i1> %lanes, %hits
  %j.next = add nuw i64 %j, 4
  %j.end = icmp eq i64 %j.next, %whole
  br i1 %j.end, label %middle, label %wide
middle:
  %some = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %lanes.next)
  %sure = freeze i1 %some
  %total = select i1 %sure, i32 7, i32 0
  %all = icmp eq i64 %whole, %n
  br i1 %all, label %done, label %rest
rest:
  %from = phi i64 [ 0, %start ], [ %whole, %middle ]
  %sofar = phi i32 [ 0, %start ], [ %total, %middle ]
  br label %loop
loop:
  %i = phi i64 [ %from, %rest ], [ %next, %loop ]
  %found = phi i32 [ %sofar, %rest ], [ %more, %loop ]
  %p = getelementptr inbounds i32, ptr %s, i64 %i
  %x = load i32, ptr %p, align 4, !noundef !0
  %hit = icmp slt i32 %x, 0
  %more = select i1 %hit, i32 7, i32 %found
  %next = add nuw nsw i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  %r = phi i32 [ 0, %entry ], [ %more, %loop ], [ %total, %middle ]
  ret i32 %r
}

declare i1 @llvm.vector.reduce.or.v4i1(<4 x i1>)

!0 = !{}
!1 = !{!"none"}
