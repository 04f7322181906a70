; A mask folds the tail into a loop of scalable vectors, for each `vscale` of the range.
; expect: proved
; wrong: %scale, 1 => %scale, 2
; wrong: i64 %j.next, i64 %n) => i64 %j, i64 %n)
; wrong: (i64 0, i64 %n) => (i64 1, i64 %n)
; wrong: shl i64 %scale, 1 => add i64 %scale, 1

define void @src(ptr noundef %d, i64 noundef %n) vscale_range(1,4) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %q = getelementptr inbounds i32, ptr %d, i64 %i
  store i32 7, ptr %q, align 4
  %next = add nuw nsw i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}

define void @tgt(ptr noundef %d, i64 noundef %n) vscale_range(1,4) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  %scale = call i64 @llvm.vscale.i64()
  %step = shl i64 %scale, 1
  %first = call <vscale x 2 x i1> @llvm.get.active.lane.mask.nxv2i1.i64(i64 0, i64 %n)
  br label %wide
wide:
  %j = phi i64 [ 0, %start ], [ %j.next, %wide ]
  %mask = phi <vscale x 2 x i1> [ %first, %start ], [ %mask.next, %wide ]
  %q = getelementptr i32, ptr %d, i64 %j
  call void @llvm.masked.store.nxv2i32.p0(<vscale x 2 x i32> splat (i32 7), ptr align 4 %q, <vscale x 2 x i1> %mask)
  %j.next = add i64 %j, %step
  %mask.next = call <vscale x 2 x i1> @llvm.get.active.lane.mask.nxv2i1.i64(i64 %j.next, i64 %n)
  %more = extractelement <vscale x 2 x i1> %mask.next, i32 0
  br i1 %more, label %wide, label %done
done:
  ret void
}

declare i64 @llvm.vscale.i64()
declare <vscale x 2 x i1> @llvm.get.active.lane.mask.nxv2i1.i64(i64, i64)
declare void @llvm.masked.store.nxv2i32.p0(<vscale x 2 x i32>, ptr, <vscale x 2 x i1>)
