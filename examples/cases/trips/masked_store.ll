; A store under a branch becomes a masked one.
; expect: proved
; wrong: sgt <4 x i32> => sge <4 x i32>
; wrong: <4 x i1> %mask) => <4 x i1> splat (i1 true))
; wrong: ptr align 4 => ptr align 16

define void @src(ptr noalias noundef %d, ptr noundef %s, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %latch ]
  %p = getelementptr inbounds i32, ptr %s, i64 %i
  %x = load i32, ptr %p, align 4
  %keep = icmp sgt i32 %x, 0
  br i1 %keep, label %then, label %latch
then:
  %q = getelementptr inbounds i32, ptr %d, i64 %i
  store i32 %x, ptr %q, align 4
  br label %latch
latch:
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
  %mask = icmp sgt <4 x i32> %wx, zeroinitializer
  %wq = getelementptr i32, ptr %d, i64 %j
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %wx, ptr align 4 %wq, <4 x i1> %mask)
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
  %i = phi i64 [ %from, %rest ], [ %next, %latch ]
  %p = getelementptr inbounds i32, ptr %s, i64 %i
  %x = load i32, ptr %p, align 4
  %keep = icmp sgt i32 %x, 0
  br i1 %keep, label %then, label %latch
then:
  %q = getelementptr inbounds i32, ptr %d, i64 %i
  store i32 %x, ptr %q, align 4
  br label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}

declare void @llvm.masked.store.v4i32.p0(<4 x i32>, ptr, <4 x i1>)
