; A loop that copies each element before it overwrites it is a `memmove`.
; expect: proved
; wrong: @llvm.memmove => @llvm.memcpy
; wrong in both: ptr %d, i64 1 => ptr %d, i64 -1

define void @src(ptr noundef %d, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  %s = getelementptr i32, ptr %d, i64 1
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr %s, i64 %i
  %x = load i32, ptr %p, align 4
  %q = getelementptr inbounds i32, ptr %d, i64 %i
  store i32 %x, ptr %q, align 4
  %next = add nuw nsw i64 %i, 1
  %end = icmp eq i64 %next, %n
  br i1 %end, label %done, label %loop
done:
  ret void
}

define void @tgt(ptr noundef %d, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  %s = getelementptr i32, ptr %d, i64 1
  %bytes = shl i64 %n, 2
  call void @llvm.memmove.p0.p0.i64(ptr %d, ptr %s, i64 %bytes, i1 false)
  br label %done
done:
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
