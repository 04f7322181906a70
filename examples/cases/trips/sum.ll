; The fold of all lanes is the scalar sum, which may wrap sooner than any lane.
; expect: proved
; wrong: add <4 x i32> %lanes => add nsw <4 x i32> %lanes
; wrong: [ zeroinitializer, => [ splat (i32 1),
; wrong: [ %total, %middle ] => [ 0, %middle ]
; wrong: @llvm.vector.reduce.add => @llvm.vector.reduce.xor

define i32 @src(ptr noundef %s, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %sum = phi i32 [ 0, %start ], [ %more, %loop ]
  %p = getelementptr inbounds i32, ptr %s, i64 %i
  %x = load i32, ptr %p, align 4
  %more = add nsw i32 %sum, %x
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
  %lanes = phi <4 x i32> [ zeroinitializer, %start ], [ %lanes.next, %wide ]
  %wp = getelementptr inbounds i32, ptr %s, i64 %j
  %wx = load <4 x i32>, ptr %wp, align 4
  %lanes.next = add <4 x i32> %lanes, %wx
  %j.next = add nuw i64 %j, 4
  %j.end = icmp eq i64 %j.next, %whole
  br i1 %j.end, label %middle, label %wide
middle:
  %total = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %lanes.next)
  %all = icmp eq i64 %whole, %n
  br i1 %all, label %done, label %rest
rest:
  %from = phi i64 [ 0, %start ], [ %whole, %middle ]
  %sofar = phi i32 [ 0, %start ], [ %total, %middle ]
  br label %loop
loop:
  %i = phi i64 [ %from, %rest ], [ %next, %loop ]
  %sum = phi i32 [ %sofar, %rest ], [ %more, %loop ]
  %p = getelementptr inbounds i32, ptr %s, i64 %i
  %x = load i32, ptr %p, align 4
  %more = add nsw i32 %sum, %x
  %next = add nuw nsw i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  %r = phi i32 [ 0, %entry ], [ %more, %loop ], [ %total, %middle ]
  ret i32 %r
}

declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)
declare i32 @llvm.vector.reduce.xor.v4i32(<4 x i32>)
