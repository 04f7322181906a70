; A loop of stores is a `memset`. Its length does not wrap, or the loop would leave its object.
; expect: proved
; wrong: %n, 2 => %n, 1
; wrong: %n, 2 => %n, 3
; wrong: i8 -1 => i8 0
; wrong: align 4 => align 8
; wrong in src: store i32 -1, => store i32 255,

define void @src(ptr noundef %d, i64 noundef %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %start, label %done
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %q = getelementptr inbounds i32, ptr %d, i64 %i
  store i32 -1, ptr %q, align 4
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
  %bytes = shl nuw i64 %n, 2
  call void @llvm.memset.p0.i64(ptr align 4 %d, i8 -1, i64 %bytes, i1 false)
  br label %done
done:
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
